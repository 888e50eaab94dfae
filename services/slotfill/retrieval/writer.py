"""Writes an index. Nothing shows until the commit, so an interrupted run leaves the earlier index whole."""

import uuid
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from slotfill.core.errors import InputError
from slotfill.core.records import Document, Skipped
from slotfill.formats import limits
from slotfill.retrieval import layout
from slotfill.retrieval.java import calling_java, java, lucene, open_directory
from slotfill.retrieval.queries import exactly
from slotfill.retrieval.terms import document_terms

BUFFER_MB = 64.0
UNLIMITED_MB = 1e9
LONGEST_KEY = 32_766  # Lucene's limit on a term
BATCH_DOCUMENTS = 128
BATCH_CHARACTERS = 1_000_000


@cache
def _lucenes_thread() -> ThreadPoolExecutor:
    """The only caller of `updateDocuments`, which is why it needs no lock."""
    return ThreadPoolExecutor(1, "slotfill-index")


def _with_norms_in_memory(directory: Any) -> Any:
    """Until the commit, at a byte a document. Flushes and merges read them again for each term, 1 KB to a file call."""
    cached = lucene("store.NRTCachingDirectory")(directory, UNLIMITED_MB, UNLIMITED_MB)
    return lucene("store.FileSwitchDirectory")(java("java.util.Collections").singleton("nvd"), cached, directory, False)


class Writer:
    """A context manager that commits if its block ends well. `note` is text that is stored with the commit."""

    def __init__(self, index: Path) -> None:
        self._index = index
        self._batch: dict[str, tuple[Document, str]] = {}
        self._characters = 0
        self._sent: Future[Any] | None = None
        self.note = ""

    def __enter__(self) -> Self:
        self._prepare_folder()
        with calling_java(self._index):
            directory = open_directory(self._index)
            if layout.is_lucene_index(self._index):
                data = lucene("index.SegmentInfos").readLatestCommit(directory).getUserData()
                layout.check_format(self._index, data)
            config = lucene("index.IndexWriterConfig")(lucene("analysis.core.WhitespaceAnalyzer")())
            config.setRAMBufferSizeMB(BUFFER_MB)
            config.setUseCompoundFile(False)
            self._trays = [_Tray(), _Tray()]  # one is filled while Lucene reads the other
            self._writer = lucene("index.IndexWriter")(_with_norms_in_memory(directory), config)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        try:
            if kind is None:
                self._commit()
        finally:
            with calling_java(self._index):
                self._writer.rollback()

    def add(self, document: Document, source: str = "") -> Skipped | None:
        """Adds the document in place of any with its id, or says why not."""
        if len(layout.escape(document.id)) > LONGEST_KEY:
            return Skipped(f"{document.id[:60]}...", f"its id is over {LONGEST_KEY:,} bytes long")
        if len(document.text) > limits.DOCUMENT_CHARACTERS:
            return Skipped(document.id, limits.too_long())
        self._batch[document.id] = document, source
        self._characters += len(document.text)
        if len(self._batch) >= BATCH_DOCUMENTS or self._characters >= BATCH_CHARACTERS:
            with calling_java(self._index):
                self._send()
        return None

    def remove_source(self, source: str) -> None:
        with self._settled() as writer:
            writer.deleteDocuments(exactly(layout.SOURCE, source))

    def clear(self) -> None:
        with self._settled() as writer:
            writer.deleteAll()

    def count(self) -> int:
        """The documents that a commit would now hold."""
        with self._settled() as writer:
            writer.flush()
            return writer.getDocStats().numDocs

    def _commit(self) -> None:
        with self._settled() as writer:
            data = java("java.util.HashMap")()
            for name, value in ("slotfill", layout.FORMAT), ("commit", uuid.uuid4().hex), ("note", self.note):
                data.put(name, value)
            writer.setLiveCommitData(data.entrySet())
            writer.close()

    def _send(self) -> None:
        """Hands the batch to Lucene, which works on it while Python reads the next."""
        replaced, documents = self._trays[0].fill(self._batch.values())
        earlier = self._sent
        self._sent = _lucenes_thread().submit(lambda: self._writer.updateDocuments(replaced, documents))
        self._batch, self._characters = {}, 0
        self._trays.reverse()
        if earlier:  # only now, so that Lucene goes from one batch straight to the next
            earlier.result()

    @contextmanager
    def _settled(self) -> Iterator[Any]:
        """Lucene's writer, once it has all the documents so far."""
        with calling_java(self._index):
            if self._batch:
                self._send()
            if self._sent:
                self._sent.result()
            yield self._writer

    def _prepare_folder(self) -> None:
        """Lucene deletes files whose names look like its own, so it gets no folder that holds a user's."""
        index = self._index
        if index.exists() and not index.is_dir():
            raise InputError(f"{index} is a file. An index needs a folder.")
        index.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_ours = (index / "write.lock").exists() or layout.is_lucene_index(index)
        if not is_ours and any(path.name != "lost+found" and not path.name.startswith(".") for path in index.iterdir()):
            raise InputError(f"{index} holds files that are not an index. Name a new or empty folder.")


class _Tray:
    """The forms of one batch, in lists that stay in Java."""

    def __init__(self) -> None:
        self._forms: list[_Form] = []
        self._keys, self._documents = java("java.util.ArrayList")(), java("java.util.ArrayList")()

    def fill(self, batch: Collection[tuple[Document, str]]) -> tuple[Any, Any]:
        """Returns a query for the documents that the batch replaces, and its own documents."""
        while len(self._forms) < len(batch):
            self._forms.append(form := _Form())
            self._keys.add(form.key)
            self._documents.add(form.fields)
        for form, (document, source) in zip(self._forms, batch):
            form.fill(document, source)
        keys, documents = (items.subList(0, len(batch)) for items in (self._keys, self._documents))
        return lucene("search.TermInSetQuery")(layout.KEY, keys), documents


class _Form:
    """A Lucene document that is filled in again and again, which saves most crossings into Java."""

    def __init__(self) -> None:
        unstored = lucene("document.Field$Store").NO
        self._key = lucene("util.BytesRefBuilder")()
        self.key = self._key.get()  # a view of the builder's bytes, so all that hold it change together
        key = lucene("document.StringField")(layout.KEY, self.key, unstored)
        listed = lucene("document.BinaryDocValuesField")(layout.KEY, self.key)
        self._date, self._source = (
            lucene("document.StringField")(name, "", unstored) for name in (layout.DATE, layout.SOURCE)
        )
        self._terms = lucene("document.TextField")(layout.TERMS, "", unstored)
        self._stored = lucene("document.StoredField")(layout.STORED, lucene("util.BytesRef")())
        self.fields = lucene("document.Document")()
        for field in key, listed, self._date, self._source, self._terms, self._stored:
            self.fields.add(field)

    def fill(self, document: Document, source: str) -> None:
        key = layout.escape(document.id).encode()
        self._key.copyBytes(key, 0, len(key), pass_by_reference=False)
        self._date.setStringValue(document.date or "")
        self._source.setStringValue(layout.escape(source))
        self._terms.setStringValue("" if document.newsgroup else document_terms(document))  # kept, but never found
        self._stored.setBytesValue(layout.pack(document), pass_by_reference=False)
