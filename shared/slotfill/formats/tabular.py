"""Corpora with a document in each row."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from slotfill.core.records import Document, Skipped
from slotfill.formats.dates import iso_date
from slotfill.formats.rowfiles import Columns, Row, cell_text, delimited_rows, json_rows
from slotfill.formats.sources import Source, Unreadable, tidy

log = logging.getLogger(__name__)

COLUMNS = Columns(
    "text",
    text="contents content body",
    id="docid documentid",
    date="published publishedat datetime",
    title="headline",
)


def read_json(source: Source) -> Iterator[Document | Skipped]:
    return _documents(json_rows(source, COLUMNS), source)


def read_delimited(source: Source) -> Iterator[Document | Skipped]:
    return _documents(delimited_rows(source, COLUMNS), source)


def _documents(rows: Iterable[Row], source: Source) -> Iterator[Document | Skipped]:
    warned = False
    for number, row in enumerate(rows, 1):
        place = source.at(row.place)
        item = Skipped(place, row.fault) if row.fault else row_document(row.fields, f"{source.name}#{number}", place)
        if isinstance(item, Document) and not (item.date or warned) and (written := _optional(row.fields, "date")):
            warned = True
            log.warning(
                "%s: %r does not settle one day, so documents with such dates are read undated. Write YYYY-MM-DD.",
                place,
                written[:60],
            )
        yield item


def row_document(fields: Mapping[str, Any], unnamed: str, place: str) -> Document | Skipped:
    """The document in a row's `COLUMNS`. `unnamed` is its id if it has none."""
    try:
        text = cell_text(fields.get("text"), "text")
    except Unreadable as fault:
        return Skipped(place, str(fault))
    if not text.strip():
        return Skipped(place, "has no text" if "text" in fields else "has no 'text' or 'contents'")
    key, date, title = (_optional(fields, column) for column in ("id", "date", "title"))
    return Document(key or unnamed, text, iso_date(date), tidy(title) or None)


def _optional(fields: Mapping[str, Any], column: str) -> str:
    """A field that a document can do without, so one that is not text, as in `"published": true`, is passed over."""
    try:
        return cell_text(fields.get(column), column).strip()
    except Unreadable:
        return ""
