"""`slotfill run`: the whole job in this process."""

from argparse import Namespace
from functools import partial

from slotfill.client import arguments
from slotfill.client.output import check_output, progress, report, say


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "run", "find facts about names in your documents", run)
    arguments.add_sources(parser)
    arguments.add_queries(parser)
    arguments.add_output(parser)
    arguments.add_options(parser)
    arguments.add_settings(parser)


def run(args: Namespace) -> int:
    from slotfill.client import SlotFiller

    sources, queries = arguments.sources_of(args), arguments.queries_of(args)
    options, settings = arguments.options_of(args), arguments.settings_of(args)
    check_output(args)
    for written in filter(None, (args.output, args.summary)):
        if written.suffix and any(written.resolve().is_relative_to(path.resolve()) for path in args.corpus or ()):
            say(f"{written} lies within the corpus, so the next run will read it as a document.")
    with SlotFiller(**sources, settings=settings, watch=partial(progress, unit="documents")) as filler:
        return report(filler.answers(queries, options, resume=len(queries) > 1), args, options, len(queries))
