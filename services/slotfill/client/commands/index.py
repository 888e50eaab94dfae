"""`slotfill index`: adds documents to an index."""

from argparse import Namespace
from functools import partial

from slotfill.client import arguments
from slotfill.client.output import progress, say
from slotfill.core.errors import InputError
from slotfill.formats.quotes import counted


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "index", "add files and folders to an index", index)
    parser.add_argument("paths", nargs="+", type=arguments.path, metavar="PATH", help="files or folders")
    arguments.add_setting(parser, "--index", type=arguments.path, metavar="DIR", help="made if it does not exist")


def index(args: Namespace) -> int:
    from slotfill.client import build_index

    if not args.index:
        raise InputError("Say where the index goes, with --index DIR.")
    done = build_index(args.paths, args.index, watch=partial(progress, unit="documents"))
    replaced = f" {done.replaced:,} took the place of one with the same id." if done.replaced else ""
    say(f"Indexed {counted(done.added, 'document')}, skipped {len(done.skipped):,}.{replaced}")
    say(f"{args.index} holds {counted(done.total, 'document')}.")
    return 0
