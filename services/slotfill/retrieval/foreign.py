"""Reads the documents out of an Anserini index, so that it can serve as a corpus."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from slotfill.core.errors import InputError
from slotfill.core.records import Document, Skipped
from slotfill.formats.dates import iso_date
from slotfill.formats.tabular import COLUMNS
from slotfill.retrieval import layout
from slotfill.retrieval.java import calling_java, lucene, open_directory


def is_foreign(index: Path) -> bool:
    """Whether another program made the index in this folder."""
    if not layout.is_lucene_index(index):
        return False
    with calling_java(index):
        return (
            lucene("index.SegmentInfos").readLatestCommit(open_directory(index)).getUserData().get("slotfill") is None
        )


def read_index(index: Path) -> Iterator[Document | Skipped]:
    if not is_foreign(index):
        raise InputError(f"{index} is an index already. Give it with --index.")
    with calling_java(index):
        reader = lucene("index.DirectoryReader").open(open_directory(index))
        stored, live, total = reader.storedFields(), lucene("index.MultiBits").getLiveDocs(reader), reader.maxDoc()
    try:
        for number in range(total):
            with calling_java(index):
                fields = stored.document(number) if live is None or live.get(number) else None
                found = None if fields is None else _document(index, fields)
            if found:
                yield found
    finally:
        with calling_java(index):
            reader.close()


def _document(index: Path, fields: Any) -> Document | Skipped:
    key, contents, raw = map(fields.get, ("id", "contents", "raw"))
    if key is None or (contents is None and raw is None):
        raise InputError(
            f"{index}: this index does not store its documents. Anserini needs -storeRaw or -storeContents."
        )
    if raw is None:
        return Document(key, contents)
    try:
        record = COLUMNS.pick(json.loads(raw))
    except (ValueError, AttributeError):  # not a JSON object
        return Document(key, raw, markup=raw.lstrip().startswith("<"))
    if not isinstance(text := record.get("text", contents), str):
        return Skipped(f"{index}, document {key!r}", "has no 'text' or 'contents'")
    return Document(key, text, iso_date(str(record.get("date") or "")))
