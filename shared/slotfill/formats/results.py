"""Answers as rows, and as files in each output format."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from slotfill.core.errors import InputError
from slotfill.core.records import Answer, Fill
from slotfill.core.settings import Options
from slotfill.formats.files import write_text
from slotfill.formats.quotes import cautions, plain
from slotfill.formats.tac import run_lines

FORMATS = ("table", "jsonl", "csv", "html", "tac2012", "tac2013", "tac2014")

_SUFFIXES = {
    ".txt": "table",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".tsv": "tac2014",
    ".tac": "tac2014",
    **{f".{name}": name for name in FORMATS if name.startswith("tac")},
}
_CSV_COLUMNS = (
    "query", "name", "slot", "value", "confidence", "doc", "date",
    "start", "end", "text", "sentence", "documents", "conflicts", "notes",
)  # fmt: skip
_SUMMARY_COLUMNS = ("query", "name", "type", "status", "fills", "matched", "read", "named", "skipped", "notes")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# Where Excel's list separator is a semicolon, it starts a cell at each one and each line, even within quotation marks.
_INNER_FORMULA = re.compile(r'(?<=[;\r\n])(?=[ \t"]*[=+\-@])')
_EXCEL_CELL = 32_000  # characters


def format_of(path: Path) -> str | None:
    """The format that a file's extension stands for, if any."""
    return _SUFFIXES.get(Path(path).suffix.lower())


def rows(answers: Iterable[Answer]) -> Iterator[dict[str, Any]]:
    """One row of plain values for each fill."""
    for answer in answers:
        for fill in answer.fills:
            yield {
                "query": answer.query.id,
                "name": answer.query.name,
                "slot": fill.slot,
                **_fill_fields(fill),
                "rivals": [_fill_fields(rival) for rival in fill.rivals],
                "notes": list(answer.notes),
            }


def _fill_fields(fill: Fill) -> dict[str, Any]:
    evidence = [
        {"doc": e.doc, "date": e.date, "start": e.start, "end": e.end, "text": e.text, "sentence": e.sentence}
        for e in fill.evidence
    ]
    return {"value": fill.value, "confidence": round(fill.confidence, 4), "evidence": evidence}


def write_results(answers: Iterable[Answer], format: str, path: Path | None, options: Options) -> None:
    """Write to `path`, which is replaced only once all is written, or with no path to standard output."""
    if format == "table":
        from slotfill.formats.terminal import table

        pieces = table(answers, terminal=path is None and sys.stdout.isatty())
    elif format == "html":
        from slotfill.formats.report import report

        pieces = report(answers)
    elif format == "jsonl":
        pieces = _json_lines(rows(answers))
    elif format == "csv":
        pieces = _spreadsheet(_CSV_COLUMNS, _flat_rows(answers))
    elif format in FORMATS:
        pieces = run_lines(answers, options, int(format.removeprefix("tac")))
    else:
        raise InputError(f"There is no format {format!r}. Choose one of {', '.join(FORMATS)}.")
    write_text(pieces, path and Path(path))


def write_summary(answers: Iterable[Answer], path: Path) -> None:
    """Each query's status and counts of documents: JSON, JSON Lines or TSV by the extension, or else CSV."""
    suffix, summaries = Path(path).suffix.lower(), map(_summary, answers)
    if suffix == ".json":
        pieces: Iterable[str] = [json.dumps(list(summaries), ensure_ascii=False, indent=1), "\n"]
    elif format_of(path) == "jsonl":
        pieces = _json_lines(summaries)
    else:
        flat = (row | {"notes": " ".join(row["notes"])} for row in summaries)
        pieces = _spreadsheet(_SUMMARY_COLUMNS, flat, "\t" if suffix == ".tsv" else ",")
    write_text(pieces, Path(path))


def _summary(answer: Answer) -> dict[str, Any]:
    query = answer.query
    counts = (len(answer.fills), answer.matched, answer.read, answer.named, len(answer.skipped))
    return dict(zip(_SUMMARY_COLUMNS, (query.id, query.name, query.type, answer.status, *counts, cautions(answer))))


def _json_lines(records: Iterable[dict[str, Any]]) -> Iterator[str]:
    for record in records:
        line = json.dumps(record, ensure_ascii=False)
        # JSON allows these bare, but some readers end a line at them and terminals obey others.
        yield re.sub("[\x7f-\x9f\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", line) + "\n"


def _flat_rows(answers: Iterable[Answer]) -> Iterator[dict[str, Any]]:
    """Each fill with its strongest evidence."""
    for answer in answers:
        notes = " ".join(cautions(answer))
        for fill, row in zip(answer.fills, rows([answer])):
            best = fill.evidence[0]
            yield {
                **row,
                **row["evidence"][0],
                "sentence": plain(best.sentence, best.markup),
                "documents": len({evidence.doc for evidence in fill.evidence}),
                "conflicts": " | ".join(rival.value for rival in fill.rivals),
                "notes": notes,
            }


def _spreadsheet(columns: Sequence[str], records: Iterable[dict[str, Any]], delimiter: str = ",") -> Iterator[str]:
    """CSV as Excel wants it: a byte-order mark, CRLF, and an apostrophe before what would be a formula."""
    yield "\ufeff"
    for cells in chain([columns], ([_inert(record[column]) for column in columns] for record in records)):
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter).writerow(cells)
        yield line.getvalue()


def _inert(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = _INNER_FORMULA.sub("'", value[:_EXCEL_CELL])
    return f"'{text}" if _FORMULA.match(text) else text
