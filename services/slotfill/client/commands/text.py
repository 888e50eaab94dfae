"""`slotfill text`: prints the text that a document's offsets count in."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from slotfill.client import arguments
from slotfill.client.output import say
from slotfill.core.errors import InputError
from slotfill.core.records import Document, Skipped


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "text", "print a document's text as slotfill reads it", text)
    parser.add_argument("paths", nargs="*", type=arguments.path, metavar="PATH", help="files or folders")
    arguments.add_setting(parser, "--index", type=arguments.path, metavar="DIR", help="an index, in place of PATH")
    parser.add_argument("--doc", metavar="ID", help="the document with this id; by default all under PATH")


def text(args: Namespace) -> int:
    if args.paths:
        documents = _from_files(args)
    elif args.index and args.doc is not None:
        from slotfill.client import SlotFiller

        with SlotFiller(index=args.index) as filler:
            documents = iter([filler.document(args.doc)])
    else:
        raise InputError("Name a file or folder, or give --index DIR and --doc ID.")
    first, second = next(documents, None), next(documents, None)
    if first is None:
        raise InputError(
            "There is no document to print." if args.doc is None else f"There is no document {args.doc!r}."
        )
    if second is None:
        _print(first.text)
        return 0
    for group in (first, second), documents:
        for document in group:
            _print(f"==> {document.id} <==\n{document.text}\n\n")
    return 0


def _from_files(args: Namespace) -> Iterator[Document]:
    from slotfill.retrieval.corpora import sources

    chosen = None
    for item in (item for source in sources(args.paths) for item in source.read()):
        if isinstance(item, Skipped):
            say(f"Skipped {item.source}: {item.reason}")
        elif args.doc is None:
            yield item
        elif item.id == args.doc:
            chosen = item  # as in an index, the last of an id stays
    if chosen:
        yield chosen


def _print(text: str) -> None:
    """As UTF-8 with its own line ends. A lone surrogate becomes one question mark, which keeps the offsets."""
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()
