"""The embedded runner: the four stages in one process, with documents streaming through them in chunks."""

import gc
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from slotfill.annotation.stage import Annotation
from slotfill.classification.stage import Classification
from slotfill.core.answers import Hits, answer_of
from slotfill.core.errors import SetupError
from slotfill.core.passages import Reading
from slotfill.core.records import Answer, Document, Query, Skipped
from slotfill.core.settings import Options, Settings
from slotfill.retrieval.stage import Retrieval
from slotfill.validation.stage import Validation

Item = TypeVar("Item")

CHUNK_PAIRS = 256
CHUNK_CHARACTERS = 2_000_000

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Job:
    """A query under way."""

    query: Query
    hits: Hits
    readings: list[Reading] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


@dataclass(slots=True)
class Chunk:
    """Documents of several queries, so that the networks' batches are full."""

    documents: list[tuple[Job, Document]] = field(default_factory=list)
    characters: int = 0
    last_of: list[Job] = field(default_factory=list)  # the queries that have no documents in later chunks

    @property
    def is_full(self) -> bool:
        return max(len(self.documents), len(self.last_of)) >= CHUNK_PAIRS or self.characters >= CHUNK_CHARACTERS


class Runner:
    """Keeps the models loaded between calls. Threads may share one: they take turns."""

    def __init__(self, settings: Settings) -> None:
        self._annotation = Annotation(settings)
        self._classification = Classification(settings)
        self._validation = Validation(settings)
        self._turn = threading.Lock()
        self._warm: set[Options] = set()

    def warm_up(self, options: Options) -> None:
        """Loads the models, so that a fault of theirs is not put down to a document."""
        with self._turn:
            if options not in self._warm:
                self._annotation.warm_up(options)
                self._classification.warm_up(options)
                self._warm.add(options)

    def versions(self, options: Options) -> tuple[str, str]:
        return self._annotation.version(options), self._classification.version(options)

    def answer(self, retrieval: Retrieval, queries: Iterable[Query], options: Options) -> Iterator[Answer]:
        """Each query's answer, in order, as soon as it is ready."""
        self.warm_up(options)
        for chunk in _chunks(retrieval, queries, options):
            with self._turn, _uncollected():
                self._read(chunk, options)
            for job in chunk.last_of:
                yield self._validate(job, options)

    def _read(self, chunk: Chunk, options: Options) -> None:
        annotated = _isolating(
            lambda work: self._annotation.annotate([(job.query, document) for job, document in work], options),
            chunk.documents,
            lambda document: document.id,
        )
        classified = _isolating(
            lambda work: self._classification.classify([reading for _, reading in work], options),
            [(job, reading) for job, reading in annotated if reading.named],
            lambda reading: reading.doc,
        )
        for job, reading in classified:
            job.readings.append(reading)

    def _validate(self, job: Job, options: Options) -> Answer:
        readings, job.readings = job.readings, []
        try:
            profile = self._validation.validate(job.query, readings, options)
        except SetupError:
            raise
        except Exception as error:
            return Answer(job.query, matched=job.hits.matched, skipped=tuple(job.skipped), error=_reason(error))
        return answer_of(job.query, job.hits, readings, profile, job.skipped)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Pauses the cycle collector: a chunk's many records would set off futile passes over all of torch's objects."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _chunks(retrieval: Retrieval, queries: Iterable[Query], options: Options) -> Iterator[Chunk]:
    chunk = Chunk()
    for query in queries:
        if chunk.is_full:
            yield chunk
            chunk = Chunk()
        job = Job(query, retrieval.search(query, options))
        for document in retrieval.stream(job.hits.keys):
            if chunk.is_full:
                yield chunk
                chunk = Chunk()
            chunk.documents.append((job, document))
            chunk.characters += len(document.text)
        chunk.last_of.append(job)
    yield chunk


def _isolating(
    stage: Callable[[Sequence[tuple[Job, Item]]], list[Reading]],
    work: Sequence[tuple[Job, Item]],
    source_of: Callable[[Item], str],
) -> list[tuple[Job, Reading]]:
    """A stage's readings. If it raises, the work is halved until the document at fault stands alone and is skipped."""
    try:
        return [(job, reading) for (job, _), reading in zip(work, stage(work), strict=True)] if work else []
    except SetupError:
        raise
    except Exception as error:
        reason = _reason(error)
    if len(work) == 1:
        job, item = work[0]
        job.skipped.append(Skipped(source_of(item), reason))
        return []
    half = len(work) // 2
    return _isolating(stage, work[:half], source_of) + _isolating(stage, work[half:], source_of)


def _reason(error: Exception) -> str:
    log.debug("A stage raised.", exc_info=error)
    return " ".join(f"{type(error).__name__}: {error}".split())
