"""Corpora with a document in each row."""

import logging
from collections.abc import Iterable, Iterator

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
        try:
            fields = {column: cell_text(value, column) for column, value in row.fields.items()}
            if not fields.get("text", "").strip():
                raise Unreadable(row.fault or ("has no text" if "text" in fields else "has no 'text' or 'contents'"))
        except Unreadable as fault:
            yield Skipped(source.at(row.place), str(fault))
            continue
        written = fields.get("date", "").strip()
        date = iso_date(written)
        if written and not date and not warned:
            warned = True
            log.warning(
                "%s: %r does not settle one day, so documents with such dates are read undated. Write YYYY-MM-DD.",
                source.at(row.place),
                written[:60],
            )
        key = fields.get("id", "").strip() or f"{source.name}#{number}"
        yield Document(key, fields["text"], date, tidy(fields.get("title", "")) or None)
