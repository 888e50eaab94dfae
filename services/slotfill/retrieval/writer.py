"""Writes an index. Nothing shows until the commit, so an interrupted run leaves the earlier index whole."""

import uuid
from pathlib import Path
from types import TracebackType
from typing import Self

from slotfill.core.errors import InputError
from slotfill.core.records import Document, Skipped
from slotfill.retrieval import layout
from slotfill.retrieval.java import calling_java, java, lucene, open_directory
from slotfill.retrieval.queries import exactly
from slotfill.retrieval.terms import document_terms

BUFFER_MB = 64.0
LONGEST_KEY = 32_766  # Lucene's limit on a term


class Writer:
    """A context manager that commits if its block ends well. `note` is text that is stored with the commit."""

    def __init__(self, index: Path) -> None:
        self._index = index
        self._source: str | None = None
        self.note = ""
        self.added = 0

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
            self._writer = lucene("index.IndexWriter")(directory, config)
            self._make_fields()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        with calling_java(self._index):
            try:
                if kind is None:
                    data = java("java.util.HashMap")()
                    for name, value in ("slotfill", layout.FORMAT), ("commit", uuid.uuid4().hex), ("note", self.note):
                        data.put(name, value)
                    self._writer.setLiveCommitData(data.entrySet())
                    self._writer.close()
            finally:
                self._writer.rollback()

    def add(self, document: Document, source: str = "") -> Skipped | None:
        """Adds the document in place of any with its id, or says why not."""
        key = layout.escape(document.id)
        if len(key) > LONGEST_KEY:
            return Skipped(f"{document.id[:60]}...", f"its id is over {LONGEST_KEY:,} bytes long")
        # Newsgroup posts are stored, but have no terms to be found by.
        words = "" if document.newsgroup else document_terms(document)
        with calling_java(self._index):
            term = self._term(layout.KEY, key)
            self._key.setStringValue(key)
            self._listed.setBytesValue(term.bytes())
            self._terms.setStringValue(words)
            self._date.setStringValue(document.date or "")
            self._stored.setBytesValue(layout.pack(document), pass_by_reference=False)
            if source != self._source:
                self._source = source
                self._origin.setStringValue(layout.escape(source))
            self._writer.updateDocument(term, self._document)
        self.added += 1
        return None

    def remove_source(self, source: str) -> None:
        with calling_java(self._index):
            self._writer.deleteDocuments(exactly(layout.SOURCE, source))

    def clear(self) -> None:
        with calling_java(self._index):
            self._writer.deleteAll()

    def count(self) -> int:
        """The documents that a commit would now hold."""
        with calling_java(self._index):
            self._writer.flush()
            return self._writer.getDocStats().numDocs

    def _prepare_folder(self) -> None:
        """Lucene deletes files whose names look like its own, so it gets no folder that holds a user's."""
        index = self._index
        if index.exists() and not index.is_dir():
            raise InputError(f"{index} is a file. An index needs a folder.")
        index.mkdir(mode=0o700, parents=True, exist_ok=True)
        is_ours = (index / "write.lock").exists() or layout.is_lucene_index(index)
        if not is_ours and any(path.name != "lost+found" and not path.name.startswith(".") for path in index.iterdir()):
            raise InputError(f"{index} holds files that are not an index. Name a new or empty folder.")

    def _make_fields(self) -> None:
        """One Lucene document serves for all, which saves most crossings into Java."""
        unstored, empty = lucene("document.Field$Store").NO, lucene("util.BytesRef")()
        self._term = lucene("index.Term")
        self._key, self._date, self._origin = (
            lucene("document.StringField")(name, "", unstored) for name in (layout.KEY, layout.DATE, layout.SOURCE)
        )
        self._listed = lucene("document.BinaryDocValuesField")(layout.KEY, empty)
        self._terms = lucene("document.TextField")(layout.TERMS, "", unstored)
        self._stored = lucene("document.StoredField")(layout.STORED, empty)
        self._document = lucene("document.Document")()
        for field in self._key, self._listed, self._date, self._origin, self._terms, self._stored:
            self._document.add(field)
