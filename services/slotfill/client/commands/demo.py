"""`slotfill demo`: a run on a few invented stories that ship with the package."""

import shlex
from argparse import Namespace
from pathlib import Path

from slotfill.client import arguments
from slotfill.client.output import check_output, report, say

STORIES = Path(__file__).parent.parent / "stories"
NAMES = ({"name": "Ines Varga", "type": "PER"}, {"name": "Norvik Marine", "type": "ORG"})


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "demo", "try it on a few invented news stories", demo)
    arguments.add_output(parser)
    arguments.add_settings(parser)


def demo(args: Namespace) -> int:
    from slotfill.client import SlotFiller, as_queries, make_options

    check_output(args)
    options = make_options()
    texts = {story.name: story.read_bytes().decode() for story in sorted(STORIES.glob("*.txt"))}
    with SlotFiller(texts=texts, settings=arguments.settings_of(args)) as filler:
        code = report(filler.answers(as_queries(NAMES), options), args, options)
    say(f'Now put your own folder and name in: slotfill run --corpus {shlex.quote(str(STORIES))} --person "Ines Varga"')
    return code
