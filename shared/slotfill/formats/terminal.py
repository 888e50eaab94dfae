"""Results as a table to read."""

from collections.abc import Iterable, Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from slotfill.core.records import Answer, Fill
from slotfill.formats.quotes import cautions, counted, marked, plain

_STYLES = {"value": "bold green", "entity": "cyan", "": ""}
_UNSEEN_WIDTH = 160  # for a file or a pipe
_NARROW = 100  # below this, the evidence goes under its value


def table(answers: Iterable[Answer], terminal: bool) -> Iterator[str]:
    console = Console(force_terminal=terminal, width=None if terminal else _UNSEEN_WIDTH)
    for answer in answers:
        with console.capture() as capture:
            for part in _profile(answer, console.width < _NARROW):
                console.print(part)
        yield "".join(line.rstrip() + "\n" for line in capture.get().splitlines()) + "\n"


def _profile(answer: Answer, narrow: bool) -> Iterator[RenderableType]:
    query = answer.query
    kind = "person" if query.type == "PER" else "organisation"
    about = f"{plain(query.id)}, {kind}, {counted(len(answer.fills), 'fill')} from {counted(answer.named, 'document')}"
    yield Text.assemble((plain(query.name), "bold"), (f"  ({about})", "dim"))
    for note in cautions(answer):
        yield Padding(Text(f"! {note}", "red" if answer.error else "yellow"), (0, 0, 0, 2))
    if not answer.fills:
        return
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", overflow="fold")
    grid.add_column(overflow="fold", max_width=None if narrow else 40)
    if not narrow:
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold", ratio=1)
        grid.expand = True
    for fill in answer.fills:
        for shown in (fill, *fill.rivals):
            slot, style = (Text(fill.slot), "bold") if shown is fill else (Text("  conflicts with", "yellow"), "yellow")
            value, confidence = Text(plain(shown.value), style), Text(f"{shown.confidence:.2f}", "dim")
            if narrow:
                grid.add_row(slot, Text.assemble(value, "  ", confidence, "\n", _evidence(shown)))
            else:
                grid.add_row(slot, value, confidence, _evidence(shown))
    yield Padding(grid, (0, 0, 0, 2))


def _evidence(fill: Fill) -> Text:
    if not fill.evidence:
        return Text()
    best, others = fill.evidence[0], len(fill.evidence) - 1
    source = f" [{plain(best.doc)}{f', {others} more' if others else ''}]"
    return Text.assemble(*((text, _STYLES[role]) for text, role in marked(best)), (source, "dim"))
