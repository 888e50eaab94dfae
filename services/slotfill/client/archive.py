"""Makes documents searchable, whether they are strings, files or an index."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

from slotfill.client.cache import Cache
from slotfill.client.options import iso_day
from slotfill.core.errors import InputError
from slotfill.core.records import Document, Skipped
from slotfill.formats.tabular import COLUMNS, row_document
from slotfill.retrieval import corpora, layout
from slotfill.retrieval.corpora import Indexed, Source, Watcher
from slotfill.retrieval.foreign import is_foreign
from slotfill.retrieval.stage import Retrieval

Location: TypeAlias = str | PathLike[str]
Locations: TypeAlias = Location | Iterable[Location]
Texts: TypeAlias = str | Mapping[str, str] | Iterable[str | Document | Mapping[str, Any]]

log = logging.getLogger(__name__)


def build_index(corpus: Locations, index: Location, *, watch: Watcher = iter) -> Indexed:
    """Adds files and folders to an index, or makes it. A document takes the place of any with its id."""
    return corpora.extend(Path(index), list(corpora.sources(_paths(corpus), apart_from=[Path(index)])), watch)


@contextmanager
def open_texts(texts: Texts) -> Iterator[Retrieval]:
    with TemporaryDirectory(prefix="slotfill-") as folder:
        _warn_of_losses(corpora.extend(Path(folder), [Source("", [], lambda: _documents(texts))]))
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
        _warn_of_losses(indexed)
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


def listed(items: Any) -> Any:
    """A DataFrame as its rows, since iterating over one gives only its headings. Anything else as it is."""
    return items.to_dict("records") if hasattr(items, "columns") and hasattr(items, "to_dict") else items


def _warn_of_losses(indexed: Indexed) -> None:
    if indexed.skipped:
        log.warning("%s skipped, %s read.", f"{len(indexed.skipped):,}", f"{indexed.added:,}")
    if indexed.replaced:
        log.warning("Some documents share an id: %s gave way to later ones.", f"{indexed.replaced:,}")


def _paths(corpus: Locations) -> list[Path]:
    return [Path(corpus)] if isinstance(corpus, str | PathLike) else list(map(Path, corpus))


def _documents(texts: Texts) -> Iterator[Document | Skipped]:
    if isinstance(texts, PathLike):
        raise InputError(f"{texts} is a path. Give it as `corpus`, not as `texts`.")
    items = [texts] if isinstance(texts, str) else listed(texts)
    for key, text in items.items() if isinstance(items, Mapping) else enumerate(items, 1):
        if isinstance(text, str):
            yield Document(str(key), text)
        elif isinstance(text, Document):
            yield replace(text, id=str(text.id), date=iso_day(text.date))
        elif isinstance(text, Mapping):
            yield row_document(COLUMNS.pick(text), str(key), f"text {key}")
        else:
            yield Skipped(f"text {key}", f"it is a {type(text).__name__}, not a string")
