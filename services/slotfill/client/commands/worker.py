"""`slotfill worker` and `slotfill server`: one process of a cluster."""

import logging
import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from slotfill.client import arguments
from slotfill.core.errors import InputError

if TYPE_CHECKING:
    from slotfill.messaging.store import Role
    from slotfill.messaging.task import Task

ROLES: tuple["Role", ...] = ("retrieval", "annotation", "classification", "validation", "coordinator")


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "worker", "run one worker of a cluster", worker)
    parser.add_argument("role", choices=ROLES)
    parser.add_argument("--check", action="store_true", help="only exit with 0 if such a worker lives on this host")
    add_worker_settings(parser)
    parser = arguments.add_command(commands, "server", "run a cluster's Redis or Flower", server)
    parser.add_argument("server", choices=("redis", "flower"))
    parser.add_argument("--check", action="store_true", help="only exit with 0 if it answers on this host")
    arguments.add_setting(parser, "--bind", default="127.0.0.1", metavar="ADDRESS", help="default 127.0.0.1")


def add_worker_settings(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("workers")
    arguments.add_setting(group, "--index", type=arguments.path, metavar="DIR", help="the index, for retrieval")
    arguments.add_setting(
        group, "--allow-classifiers", default="", metavar="NAME,...", help="module:Class names that a batch may ask for"
    )
    for flag, default, unit, meaning in (
        ("--lease", 15, "SECONDS", "a worker that is silent for this long has died (default 15)"),
        ("--time-limit", 900, "SECONDS", "a task that takes this long has hung (default 900)"),
        ("--window", None, "N", "units of work in flight (default: 8, and 4 for each worker with a model)"),
    ):
        arguments.add_setting(group, flag, type=arguments.positive, default=default, metavar=unit, help=meaning)
    arguments.add_settings(parser)


def worker(args: Namespace) -> int:
    from slotfill.messaging.presence import name_on_this_host
    from slotfill.messaging.store import Store

    store = Store()
    if args.check:
        with store.reaching():
            return 0 if any(name.startswith(name_on_this_host(args.role)) for name in store.workers()[args.role]) else 1
    start_logging(args.role)
    if args.role == "coordinator":
        from slotfill.coordinator.service import Coordinator

        return Coordinator(store, args.lease, args.window).run()
    from slotfill.messaging.worker import Worker

    if args.threads:  # for the pools of NumPy and the tokenizer too
        os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "RAYON_NUM_THREADS"), str(args.threads)))
    return Worker(store, _task(args), args.lease).run(args.time_limit)


def server(args: Namespace) -> int:
    from slotfill.client import servers

    if args.check:
        return 0 if servers.is_up(args.server) else 1
    if args.server == "redis":
        servers.run_redis(args.bind)
    start_logging("flower")
    logging.getLogger("tornado.access").setLevel(logging.ERROR)
    return servers.run_flower(args.bind)


def start_logging(role: str) -> None:
    logging.basicConfig(format=f"%(asctime)s {role} %(levelname)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("slotfill").setLevel(logging.INFO)


def _task(args: Namespace) -> "Task":
    """Imports one stage and no other."""
    if args.role == "retrieval":
        from slotfill.retrieval.tasks import Retrieve

        if not args.index:
            raise InputError("A retrieval worker needs --index DIR.")
        return Retrieve(args.index)
    settings = arguments.settings_of(args)
    if args.role == "annotation":
        from slotfill.annotation.tasks import Annotate

        return Annotate(settings)
    if args.role == "classification":
        from slotfill.classification.tasks import Classify

        return Classify(settings, args.allow_classifiers.replace(",", " ").split())
    from slotfill.validation.tasks import Validate

    return Validate(settings)
