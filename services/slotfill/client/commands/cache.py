"""`slotfill cache`: shows or empties the cache."""

from argparse import Namespace

from slotfill.client import arguments
from slotfill.core.settings import Settings
from slotfill.formats.quotes import counted


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "cache", "show or clear the cache, which holds your text", cache)
    parser.add_argument("action", nargs="?", choices=("show", "clear"), default="show")


def cache(args: Namespace) -> int:
    from slotfill.client.cache import Cache

    cache = Cache(Settings().home)
    if args.action == "clear":
        cache.clear()
    entries = cache.entries()
    size = f"{sum(entries.values()) / 2**20:,.1f} MiB of {cache.limit / 2**30:g} GiB"
    print(f"{cache.home}: {counted(len(entries), 'item')}, {size}.")
    if args.action == "clear" and entries:
        print("What is left is in use by a running command.")
        return 1
    return 0
