"""Files of rows, for documents and queries alike: JSON Lines, CSV and TSV."""

import csv
import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice
from typing import Any

from slotfill.formats import limits
from slotfill.formats.sources import NOT_UTF8, Source, Unreadable, has_surrogate

HEADER_WITHIN = 50  # rows
WHOLE_LINE = "\x1f"  # a delimiter for a table of one column, whose cells may hold bare commas
DELIMITERS = (",", ";", "\t", "|")
UNCLOSED = "opens a quotation mark that is not closed"
_MOST_READINGS = 10  # of each line, on average

Cells = tuple[str, Sequence[Any]]  # where a table's row is, and what it holds


@dataclass(frozen=True, slots=True)
class Row:
    place: str
    fields: Mapping[str, Any]
    fault: str = ""  # why it has no fields


@lru_cache(maxsize=1000)
def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).lower()


class Columns:
    """The columns that a reader knows, each with its other headings, best first. Case and spacing do not count."""

    def __init__(self, required: str, **others: str) -> None:
        self.required = required
        self._headings = {column: [column, *headings.split()] for column, headings in others.items()}

    def pick(self, row: Mapping[Any, Any]) -> dict[str, Any]:
        """The known fields of a row, under their columns' own names."""
        given = {_key(str(heading)): value for heading, value in reversed(list(row.items()))}
        return {
            column: given[heading]
            for column, headings in self._headings.items()
            for heading in reversed(headings)
            if heading in given
        }

    def positions(self, cells: Sequence[Any]) -> dict[str, int]:
        """Where each known column is, if these cells are a header."""
        found = self.pick({str(cell)[:50]: index for index, cell in enumerate(cells)})
        return found if self.required in found else {}


def json_rows(source: Source, columns: Columns) -> Iterator[Row]:
    """The objects of a JSON Lines file, or of a JSON file that holds one object or an array of them."""
    if re.match(rb"(\xef\xbb\xbf)?\s*(\[\s*[{\]]|\{\s*\n)", source.head()):
        try:
            value = json.loads(source.whole())
        except json.JSONDecodeError as error:
            raise Unreadable(_json_fault(error), f"line {error.lineno}") from error
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            yield _json_row(f"item {number}", item, columns)
        return
    lines = source.lines()
    for number, line in enumerate(lines, 1):
        place = f"line {number}"
        if len(line) > limits.DOCUMENT_CHARACTERS:
            yield Row(place, {}, limits.too_long())
            while line and not line.endswith("\n"):
                line = next(lines, "")
        elif has_surrogate(line):
            if number == 1 and "\0" in line:
                raise Unreadable(NOT_UTF8)
            yield Row(place, {}, NOT_UTF8)
        elif not line.isspace():
            try:
                yield _json_row(place, json.loads(line.strip().lstrip("\ufeff"), strict=False), columns)
            except (ValueError, RecursionError) as error:
                yield Row(place, {}, _json_fault(error))


def _json_row(place: str, value: Any, columns: Columns) -> Row:
    return Row(place, columns.pick(value)) if isinstance(value, dict) else Row(place, {}, "is not a JSON object")


def _json_fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    return "is nested too deeply, or holds too long a number"


def split_lines(lines: Iterable[str], delimiter: str, padded: bool = False) -> Iterator[Cells]:
    """The rows of delimited text, without the empty ones. If `padded`, spaces may follow a delimiter."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS))
    parse = partial(csv.reader, delimiter=delimiter, skipinitialspace=padded, strict=True)
    fresh, again, taken = iter(lines), deque[str](), list[str]()
    number, reread = 1, 0

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(fresh, ""):
            if len(line) > limits.DOCUMENT_CHARACTERS:
                raise Unreadable(limits.too_long(), f"line {number}")
            taken.append(line)
            yield line

    while True:
        try:
            for cells in parse(feed()):
                if any(cell.strip() for cell in cells):
                    yield f"line {number}", cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error:  # a stray quotation mark must not swallow the lines after it
            reread += len(taken) - 1
            if reread > _MOST_READINGS * (number + len(taken) + len(again)):
                raise Unreadable("has too many quotation marks that are not closed", f"line {number}") from None
            again.extendleft(reversed(taken[1:]))
            yield f"line {number}", _loose_cells(taken[0].rstrip("\r\n"), delimiter, parse)
            number += 1
            taken.clear()


def _loose_cells(line: str, delimiter: str, parse: Callable[[list[str]], Iterator[list[str]]]) -> list[str]:
    """The cells of a line that breaks CSV's rules on quoting; none if there is no telling where they end."""
    try:
        return next(parse([re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line)]))
    except csv.Error:  # TSV and bare lists are often written without any quoting
        return line.split(delimiter) if delimiter in (WHOLE_LINE, "\t") or line.count('"') % 2 == 0 else []


def header_delimiter(lines: Sequence[str], columns: Columns) -> str | None:
    """The delimiter that makes the fullest header of one of these lines, if any does."""

    def known(delimiter: str) -> int:
        rows = (line[:5000].split(delimiter) for line in lines if delimiter in line or delimiter == WHOLE_LINE)
        return max((len(columns.positions(cells)) for cells in rows), default=0)

    best = max((*DELIMITERS, WHOLE_LINE), key=known)
    return best if known(best) else None


def delimited_rows(source: Source, columns: Columns) -> Iterator[Row]:
    lines = source.lines(source.encoding())
    first = list(islice(lines, HEADER_WITHIN))
    delimiter = header_delimiter(first, columns)
    if not delimiter:
        raise Unreadable(f"has no header with a column {columns.required!r}")
    return table_rows(split_lines(chain(first, lines), delimiter), columns)


def table_rows(table: Iterable[Cells], columns: Columns) -> Iterator[Row]:
    """The rows below a table's header. Titles above it, and repeats of it, are passed over."""
    rows = iter(table)
    first = list(islice(rows, HEADER_WITHIN))
    start = max(range(len(first)), key=lambda index: len(columns.positions(first[index][1])))
    header = first[start][1]
    positions = columns.positions(header)
    for place, cells in chain(first[start + 1 :], rows):
        if not cells:
            yield Row(place, {}, UNCLOSED)
        elif any(str(cell).strip() for cell in cells[len(header) :]):
            yield Row(place, {}, "has more cells than the header; put quotation marks round a cell that has a comma")
        elif any(isinstance(cell, str) and has_surrogate(cell) for cell in cells):
            yield Row(place, {}, NOT_UTF8)
        elif cells != header:
            yield Row(place, {column: cells[index] for column, index in positions.items() if index < len(cells)})


def cell_text(value: Any, column: str) -> str:
    """A field as text. An id may be a number, and a DataFrame marks an empty cell with NaN."""
    if isinstance(value, list | tuple | dict | bool):
        raise Unreadable(f"has a {column!r} that is not text")
    if value is None or str(value) == "<NA>" or value != value:
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
