"""Makes documents searchable, whether they are strings, files or an index."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from slotfill.client.cache import Cache
from slotfill.client.options import iso_day
from slotfill.core.errors import InputError
from slotfill.core.records import Document, Skipped
from slotfill.retrieval import corpora, layout
from slotfill.retrieval.corpora import Indexed, Source, Watcher
from slotfill.retrieval.foreign import is_foreign
from slotfill.retrieval.stage import Retrieval

Location: TypeAlias = str | PathLike[str]
Locations: TypeAlias = Location | Iterable[Location]
Texts: TypeAlias = str | Mapping[str, str] | Iterable[str | Document]

log = logging.getLogger(__name__)


def build_index(corpus: Locations, index: Location, *, watch: Watcher = iter) -> Indexed:
    """Adds files and folders to an index, or makes it. A document takes the place of any with its id."""
    return corpora.extend(Path(index), list(corpora.sources(_paths(corpus), apart_from=[Path(index)])), watch)


@contextmanager
def open_texts(texts: Texts) -> Iterator[Retrieval]:
    with TemporaryDirectory(prefix="slotfill-") as folder:
        corpora.extend(Path(folder), [Source("", [], lambda: _documents(texts))])
        with closing(Retrieval(Path(folder))) as retrieval:
            yield retrieval


@contextmanager
def open_corpus(corpus: Locations, cache: Cache, watch: Watcher = iter) -> Iterator[Retrieval]:
    paths = _paths(corpus)
    wanted = list(corpora.sources(paths, apart_from=cache.folders))
    with cache.entry("indexes", (layout.FORMAT, [path.resolve() for path in paths])) as folder:
        retrieval = Retrieval(folder)
        note = retrieval.commit_data("note") if layout.is_lucene_index(folder) else ""
        indexed = corpora.mirror(folder, wanted, note, watch)
        retrieval.pin()  # another process may now change the entry, or delete it
    with closing(retrieval):
        if indexed.skipped:
            log.warning("%s skipped, %s read.", f"{len(indexed.skipped):,}", f"{indexed.added:,}")
        if indexed.replaced:
            log.warning("Some documents share an id: %s gave way to later ones.", f"{indexed.replaced:,}")
        if not indexed.total:
            raise InputError(f"{', '.join(map(str, paths))}: there is no document to read.")
        yield retrieval


@contextmanager
def open_index(index: Location, cache: Cache, watch: Watcher = iter) -> Iterator[Retrieval]:
    """An Anserini index has other terms than a search for names needs, so it is read as a corpus."""
    folder = Path(index)
    with open_corpus(folder, cache, watch) if is_foreign(folder) else closing(Retrieval(folder)) as retrieval:
        retrieval.count()  # fails now if there is no index
        yield retrieval


def _paths(corpus: Locations) -> list[Path]:
    return [Path(corpus)] if isinstance(corpus, str | PathLike) else list(map(Path, corpus))


def _documents(texts: Texts) -> Iterator[Document | Skipped]:
    listed = [texts] if isinstance(texts, str) else texts
    for key, text in listed.items() if isinstance(listed, Mapping) else enumerate(listed, 1):
        if isinstance(text, str):
            yield Document(str(key), text)
        elif isinstance(text, Document):
            yield replace(text, id=str(text.id), date=iso_day(text.date))
        else:
            yield Skipped(f"text {key}", f"it is a {type(text).__name__}, not a string")
