"""Brings an index in line with files, folders and Anserini indexes."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from slotfill.core.records import Document, Skipped
from slotfill.formats.corpus import corpus_files, read_file
from slotfill.retrieval import layout
from slotfill.retrieval.foreign import read_index
from slotfill.retrieval.writer import Writer

Watcher = Callable[[Iterable[Any]], Iterable[Any]]  # hands on what it is given, as a progress bar does

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Source:
    """A file or an Anserini index."""

    name: str
    stamp: list[int]  # changes whenever the content may have
    read: Callable[[], Iterable[Document | Skipped]]


@dataclass(slots=True)
class Entry:
    """What came of reading a source."""

    stamp: list[int]
    added: int = 0
    skipped: list[Skipped] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Indexed:
    added: int  # documents read
    replaced: int  # documents that gave way to a later one with their id
    total: int  # documents in the index
    skipped: tuple[Skipped, ...]


def sources(paths: Sequence[Path], apart_from: Iterable[Path] = ()) -> Iterator[Source]:
    """The Anserini indexes among these paths and the files under the others, less the folders `apart_from`."""
    indexes = list(filter(layout.is_lucene_index, paths))
    for index in indexes:
        yield Source(str(index.resolve()), _stamp(max(index.glob("segments_*"))), partial(read_index, index))
    excluded = tuple(os.path.abspath(folder) + os.sep for folder in apart_from)  # noqa: PTH100
    for file in corpus_files(path for path in paths if path not in indexes):
        if not os.path.abspath(file.path).startswith(excluded):  # noqa: PTH100 (`resolve` is slow)
            yield Source(file.name, _stamp(file.path), partial(read_file, file))


def _stamp(path: Path) -> list[int]:
    try:
        status = path.stat()
    except OSError:  # reading it will give the reason
        return []
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def extend(index: Path, added: Iterable[Source], watch: Watcher = iter) -> Indexed:
    """Adds the documents to the index, or makes it."""
    with Writer(index) as writer:
        before = writer.count()
        return _outcome(_add(writer, added, watch), writer.count(), before)


def mirror(index: Path, wanted: Sequence[Source], note: str, watch: Watcher = iter) -> Indexed:
    """Makes the index hold just these sources, reading only what has changed since `note` was stored with it."""
    total, known = _read_note(note)
    kept = {s.name: known[s.name] for s in wanted if s.name in known and known[s.name].stamp == s.stamp}
    if note and len(kept) == len(known) == len(wanted):
        return _outcome(known, total)
    with Writer(index) as writer:
        # Where two documents share an id, which one stays depends on the order of reading: then all is read.
        if _added(known) != total:
            kept = {}
        for name in known.keys() - kept.keys():
            writer.remove_source(name)
        entries = kept | _add(writer, (source for source in wanted if source.name not in kept), watch)
        if kept and _added(entries) != writer.count():
            writer.clear()
            entries = _add(writer, wanted, watch)
        total = writer.count()
        writer.note = _write_note(total, entries)
    return _outcome(entries, total)


def _add(writer: Writer, added: Iterable[Source], watch: Watcher) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}

    def items() -> Iterator[tuple[str, Document | Skipped]]:
        for source in added:
            entries.setdefault(source.name, Entry(source.stamp))
            yield from ((source.name, item) for item in source.read())

    for name, item in watch(items()):
        if skipped := item if isinstance(item, Skipped) else writer.add(item, name):
            entries[name].skipped.append(skipped)
        else:
            entries[name].added += 1
    return entries


def _added(entries: dict[str, Entry]) -> int:
    return sum(entry.added for entry in entries.values())


def _outcome(entries: dict[str, Entry], total: int, before: int = 0) -> Indexed:
    skipped = tuple(skip for entry in entries.values() for skip in entry.skipped)
    for skip in skipped:
        log.warning("Skipped %s: %s", skip.source, skip.reason)
    return Indexed(_added(entries), before + _added(entries) - total, total, skipped)


def _write_note(total: int, entries: dict[str, Entry]) -> str:
    rows = [[name, e.stamp, e.added, [[s.source, s.reason] for s in e.skipped]] for name, e in entries.items()]
    return json.dumps([total, rows])


def _read_note(note: str) -> tuple[int, dict[str, Entry]]:
    total, rows = json.loads(note) if note else (0, [])
    return total, {name: Entry(stamp, added, [Skipped(*s) for s in skips]) for name, stamp, added, skips in rows}
