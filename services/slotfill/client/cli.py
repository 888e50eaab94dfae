"""The `slotfill` command. A command's module adds its parser with `set_defaults(handler=...)`."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from slotfill.client.output import say
from slotfill.core.errors import SlotfillError

COMMANDS = (
    "demo",
    "run",
    "index",
    "text",
    "cache",
    "up",
    "worker",
    "batches",
    "status",
    "doctor",
    "train",
    "distant",
    "evaluate",
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="slotfill",
        description="Facts about people and organisations from your documents, each with the words that prove it.",
        epilog='Try: slotfill demo, then slotfill run --corpus stories/ --person "Ines Varga"',
    )
    parser.add_argument("--version", action="version", version=f"slotfill {version('slotfill')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        import_module(f"slotfill.client.commands.{name}").register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    logger, handler = logging.getLogger("slotfill"), _Sayer()
    logger.addHandler(handler)
    try:
        return args.handler(args)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except SlotfillError as error:
        say(f"slotfill: {error}")
        return 2
    except OSError as error:
        say(f"slotfill: {error.filename}: {error.strerror}." if error.filename else f"slotfill: {error}")
        return 2
    except KeyboardInterrupt:
        say("slotfill: interrupted.")
        return 128 + signal.SIGINT
    finally:
        logger.removeHandler(handler)


class _Sayer(logging.Handler):
    """Shows the library's warnings, unless the command has set up logging of its own."""

    def emit(self, record: logging.LogRecord) -> None:
        if not any(getattr(handler, "stream", None) is sys.stderr for handler in logging.root.handlers):
            say(record.getMessage())
