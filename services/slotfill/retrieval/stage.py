"""The retrieval stage: a query in, the documents that may name its entity out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from slotfill.core.answers import Hits
from slotfill.core.errors import SetupError
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options
from slotfill.retrieval import layout, queries
from slotfill.retrieval.java import calling_java, lucene, open_directory

ENOUGH_HITS = 50  # the paper's cascade loosens the search while there are fewer
MOST_CLAUSES = 100_000  # Lucene's own 1,024 is too few for a long name with many aliases


class Retrieval:
    """Searches the index's latest commit. Java starts at the first call, so a process may fork before it."""

    def __init__(self, index: Path) -> None:
        self.index = index
        self._reader: Any = None
        self._searcher: Any = None
        self._stored: Any = None
        self._is_pinned = False

    def search(self, query: Query, options: Options) -> Hits:
        """The query's own document, then the best of those that match within the dates."""
        with self._latest() as searcher:
            own: list[str] = []
            search = self._paper(query, options) if options.preset == "paper" else self._default(query)
            if query.docid is not None and searcher.count(queries.exactly(layout.KEY, query.docid)):
                own, search = [query.docid], queries.without_key(search, query.docid)
            timely = queries.within_dates(search, options)
            keys = (*own, *self._best(timely, min(options.max_docs - len(own), self._reader.maxDoc())))
            found = len(keys) - len(own) if len(keys) < options.max_docs else searcher.count(timely)
            return Hits(keys, len(own) + found, 0 if timely is search else searcher.count(search) - found)

    def fetch(self, keys: Iterable[str]) -> list[Document]:
        """The documents with these ids, in order, less any that the index does not hold."""
        return list(self.stream(keys))

    def stream(self, keys: Iterable[str]) -> Iterator[Document]:
        """As `fetch`, with one document in memory at a time."""
        for number, key in enumerate(keys):
            with self._latest(refresh=number == 0) as searcher:
                hits = searcher.search(queries.exactly(layout.KEY, key), 1).scoreDocs
                stored = [self._stored.document(hit.doc).getBinaryValue(layout.STORED).bytes.tostring() for hit in hits]
            yield from (layout.unpack(key, value) for value in stored)

    def count(self) -> int:
        with self._latest():
            return self._reader.numDocs()

    def commit_data(self, name: str) -> str:
        """`commit` is unique to the index's present content, and `note` is what its writer stored."""
        with self._latest():
            return self._reader.getIndexCommit().getUserData().get(name)

    def pin(self) -> None:
        """Keeps to the present commit from now on."""
        with self._latest():
            self._is_pinned = True

    def close(self) -> None:
        if self._reader is not None:
            with calling_java(self.index):
                self._reader.close()
            self._reader = self._searcher = self._stored = None

    def _default(self, query: Query) -> Any:
        self._searcher.setSimilarity(lucene("search.similarities.BM25Similarity")())
        return queries.variants(query)

    def _paper(self, query: Query, options: Options) -> Any:
        self._searcher.setSimilarity(lucene("search.similarities.ClassicSimilarity")())
        for level in queries.cascade(query):
            if self._searcher.count(queries.within_dates(level, options)) >= ENOUGH_HITS:
                break
        return level

    def _best(self, search: Any, most: int) -> list[str]:
        if not most:
            return []
        ranked = [hit.doc for hit in self._searcher.search(search, most).scoreDocs]
        listed, keys = lucene("index.MultiDocValues").getBinaryValues(self._reader, layout.KEY), {}
        for number in sorted(ranked):  # doc values are read forwards only
            listed.advanceExact(number)
            keys[number] = layout.unescape(listed.binaryValue().utf8ToString())
        return [keys[number] for number in ranked]

    @contextmanager
    def _latest(self, refresh: bool = True) -> Iterator[Any]:
        if self._reader is None and not layout.is_lucene_index(self.index):
            raise SetupError(f"{self.index}: there is no index here. Make one with `slotfill index PATH --index DIR`.")
        with calling_java(self.index):
            if self._reader is None or (refresh and not self._is_pinned and not self._reader.isCurrent()):
                self._open()
            yield self._searcher

    def _open(self) -> None:
        reader = lucene("index.DirectoryReader").open(open_directory(self.index))
        try:
            layout.check_format(self.index, reader.getIndexCommit().getUserData())
        except SetupError:
            reader.close()
            raise
        self.close()
        self._reader, self._stored = reader, reader.storedFields()
        self._searcher = lucene("search.IndexSearcher")(reader.getContext())
        self._searcher.setMaxClauseCount(MOST_CLAUSES)
