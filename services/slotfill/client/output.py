"""What the command line shows: results on standard output, progress and cautions on standard error."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from slotfill.core.errors import InputError
from slotfill.core.records import Answer
from slotfill.core.settings import Options
from slotfill.formats.quotes import cautions, counted
from slotfill.formats.results import FORMATS, format_of, write_results, write_summary

Item = TypeVar("Item")

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def say(message: str) -> None:
    """One line on standard error, above any progress bar. A user's text in it cannot steer the terminal."""
    from tqdm import tqdm

    tqdm.write(_CONTROLS.sub(lambda control: ascii(control[0])[1:-1], message), sys.stderr)


def progress(items: Iterable[Item], unit: str, total: int | None = None) -> Iterable[Item]:
    """The items, with a bar once they have taken a second, if standard error is a terminal."""
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f" {unit}", delay=1, leave=False, disable=None, smoothing=0.05)


def check_output(args: Namespace) -> str:
    """The format to write. Call it before long work: it refuses a place that cannot be written."""
    inputs = [getattr(args, "queries", None), getattr(args, "schema", None), *(getattr(args, "corpus", None) or ())]
    check_writable((_destination(args), args.summary), inputs)
    if args.format or not _destination(args):
        return args.format or "table"
    if format := format_of(args.output):
        return format
    raise InputError(f"{args.output}: the name does not tell the format. Add --format with {', '.join(FORMATS)}.")


def check_writable(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path == Path("-"):
            raise InputError("'-' does not stand for standard output here. Name a file to write.")
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file to write.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"{path}: no permission to write there.")
        if path.resolve() in taken:
            raise InputError(f"{path} is already in use in this command. Write to another file.")
        taken.add(path.resolve())


def report(answers: Iterable[Answer], args: Namespace, options: Options, total: int | None = None) -> int:
    """Writes the answers where `add_output`'s arguments say, and returns the exit code."""
    format, path = check_output(args), _destination(args)
    on_screen = path is None and sys.stdout.isatty()
    seen: list[Answer] = []

    def watched() -> Iterator[Answer]:
        # A bar and results cannot share a screen, so there the results wait for the bar.
        shown = progress(answers, "queries", total)
        for answer in list(shown) if on_screen else shown:
            for skip in answer.skipped:
                say(f"{answer.query.name}: Skipped {skip.source}: {skip.reason}")
            if format != "table" or path:  # else the reader sees them in the table
                for caution in cautions(replace(answer, skipped=())):
                    say(f"{answer.query.name}: {caution}")
            bare = (replace(fill, evidence=(), rivals=()) for fill in answer.fills if args.summary)
            seen.append(replace(answer, fills=tuple(bare)))  # only counts are needed, and memory stays small
            yield answer

    write_results(watched(), format, path, options)
    if args.summary:
        write_summary(seen, args.summary)
    if skipped := {skip.source for answer in seen for skip in answer.skipped}:
        say(f"{counted(len(skipped), 'document')} could not be read.")
    if failed := sum(answer.status == "failed" for answer in seen):
        say(f"{failed:,} of {len(seen):,} queries failed.")
    return 1 if failed else 0


def _destination(args: Namespace) -> Path | None:
    return None if args.output == Path("-") else args.output
