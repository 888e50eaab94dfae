"""`slotfill up`: a whole cluster on this machine."""

import os
import socket
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from slotfill.client import arguments
from slotfill.client.commands.worker import ROLES, add_worker_settings, start_logging
from slotfill.client.output import say
from slotfill.core.errors import InputError, SetupError

if TYPE_CHECKING:
    from slotfill.messaging.address import Server
    from slotfill.messaging.store import Role

WITH_MODELS: tuple["Role", ...] = ("annotation", "classification")
MOST_BY_DEFAULT = 4  # workers of each stage with a model


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "up", "run Redis, the workers and Flower on this machine", up)
    parser.add_argument(
        "--scale",
        type=_scale,
        action="append",
        default=[],
        metavar="STAGE=N",
        help="such as annotation=8, or 0 for none",
    )
    arguments.add_setting(
        parser, "--bind", default="127.0.0.1", metavar="ADDRESS", help="an address for Redis besides 127.0.0.1"
    )
    add_worker_settings(parser)


def up(args: Namespace) -> int:
    from slotfill.client import servers
    from slotfill.client.supervisor import Supervisor
    from slotfill.messaging.address import password, port, shown
    from slotfill.messaging.presence import name_on_this_host
    from slotfill.messaging.store import Store

    # Several workers of few threads keep the cores busy whichever stage is the slower.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    counts = dict.fromkeys(ROLES, 1) | dict.fromkeys(WITH_MODELS, min(cores, MOST_BY_DEFAULT)) | dict(args.scale)
    threads = args.threads or max(1, cores // max(1, sum(counts[role] for role in WITH_MODELS)))
    has_own_redis = not os.environ.get("SLOTFILL_REDIS_URL")
    _check(args, counts["retrieval"] > 0, has_own_redis)
    start_logging("up")
    with Supervisor(os.environ | _environment(args)) as supervisor:
        if has_own_redis:
            supervisor.start("server", "redis", "--bind", args.bind)
            if not supervisor.wait_until(lambda: servers.is_up("redis")):
                return 0
        store = Store()
        with store.reaching():
            store.redis.ping()
            supervisor.start("server", "flower", "--bind", "127.0.0.1")
            names = set()
            for role, count in counts.items():
                for _ in range(count):
                    pid = supervisor.start("worker", role, "--threads", str(threads))
                    names.add(f"{name_on_this_host(role)}{pid}")
            if supervisor.wait_until(
                lambda: not names.difference(*store.workers().values()) and servers.is_up("flower")
            ):
                print(f"Redis:  {shown(store.url)}")
                print(f"Flower: http://127.0.0.1:{port('flower')}")
                print(f"Login:  {servers.FLOWER_USER} {password('flower')}")
                print("Ready for `slotfill submit`. Ctrl-C stops everything.", flush=True)
        supervisor.keep_running()
        say("Finishing the work in hand; press Ctrl-C again to stop at once.")
    return 0


def _scale(text: str) -> tuple[str, int]:
    role, _, count = text.strip().lower().partition("=")
    if role not in ROLES or not count.isdecimal():
        raise ArgumentTypeError(f"{text!r} is not like annotation=8, with one of {', '.join(ROLES)}")
    return role, int(count)


def _check(args: Namespace, needs_index: bool, has_own_redis: bool) -> None:
    """Finds what would stop a child before any is started."""
    from slotfill.client.servers import redis_program
    from slotfill.retrieval.layout import is_lucene_index

    arguments.settings_of(args)
    if needs_index and not (args.index and is_lucene_index(args.index)):
        cause = f"{args.index} holds no index." if args.index else "The workers need --index DIR."
        raise InputError(f"{cause} Make one with `slotfill index PATH --index DIR`.")
    if has_own_redis:
        redis_program()
        _check_port("redis")
    _check_port("flower")


def _check_port(server: "Server") -> None:
    from slotfill.messaging.address import port

    try:
        socket.create_server(("127.0.0.1", port(server))).close()
    except OSError as error:
        advice = f"If no `slotfill up` is running, set SLOTFILL_{server.upper()}_PORT to another."
        raise SetupError(f"Port {port(server)} cannot be used ({os.strerror(error.errno or 0)}). {advice}") from error


def _environment(args: Namespace) -> dict[str, str]:
    """The workers' settings, as the variables that stand for their options."""
    parser = ArgumentParser()
    add_worker_settings(parser)
    given = {name: getattr(args, name) for name in vars(parser.parse_args([]))}
    return {f"SLOTFILL_{name.upper()}": str(value) for name, value in given.items() if value}
