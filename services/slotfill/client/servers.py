"""Runs Redis and Flower, each behind a password that it makes at its first start."""

import os
import shutil
import signal
import sys
from hashlib import sha256
from http.client import HTTPConnection, HTTPException
from importlib.resources import files
from typing import NoReturn

from slotfill.core.errors import SetupError
from slotfill.messaging.address import Server, cluster_folder, own_redis_url, password, port, redis_url
from slotfill.messaging.store import Store

FLOWER_USER = "slotfill"


def redis_program() -> str:
    beside_python = f"{os.environ.get('PATH', '')}{os.pathsep}{sys.prefix}/bin"
    if not (program := shutil.which("redis-server", path=beside_python)):
        raise SetupError(
            "There is no redis-server. Install it with `apt install redis-server` or"
            " `conda install -c conda-forge redis-server`, or name a running Redis in SLOTFILL_REDIS_URL."
        )
    return program


def run_redis(bind: str) -> NoReturn:
    """Becomes redis-server, which is given only a hash of its password."""
    program, folder = redis_program(), cluster_folder()
    digest = sha256(password("redis", create=True).encode()).hexdigest()
    os.umask(0o077)  # its log on disk holds documents
    folder.mkdir(parents=True, exist_ok=True)
    addresses = [bind] if bind in ("0.0.0.0", "127.0.0.1") else [bind, "127.0.0.1"]
    place = "--bind", *addresses, "--port", str(port("redis")), "--dir", str(folder)
    user = "--user", "default", "on", f"#{digest}", "~*", "&*", "+@all"
    os.execv(program, [program, str(files("slotfill.messaging") / "redis.conf"), *place, *user])


def run_flower(bind: str) -> int:
    from flower.app import Flower
    from flower.options import options
    from flower.urls import settings
    from flower.views.monitor import Metrics
    from tornado.web import authenticated

    from slotfill.messaging.app import create_app

    class PrivateMetrics(Metrics):
        get = authenticated(Metrics.get)  # Flower leaves this page open

    options.address, options.port = bind, port("flower")
    options.basic_auth = [f"{FLOWER_USER}:{password('flower', create=True)}"]
    options.purge_offline_workers = 300
    options.max_tasks = 10_000
    options.tasks_columns = "name,state,result,received,runtime,worker"
    flower = Flower(capp=create_app(redis_url()), options=options, **settings)
    flower.add_handlers(".*", [("/metrics", PrivateMetrics)])
    flower.start_http_server()
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda *_: os._exit(0))  # it keeps nothing, and its threads may be waiting for Redis
    flower.start()
    return 0


def is_up(server: Server) -> bool:
    """Whether the server that slotfill runs on this host answers."""
    try:
        if server == "redis":
            store = Store(own_redis_url())
            with store.reaching():
                return store.redis.ping()
        connection = HTTPConnection("127.0.0.1", port("flower"), timeout=5)
        connection.request("GET", "/healthcheck")
        return connection.getresponse().status == 200
    except (SetupError, OSError, HTTPException):
        return False
