"""The Python API, on which the command line is built."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeAlias, Unpack

from slotfill.client.archive import Location, Locations, Texts, listed, open_corpus, open_index, open_texts
from slotfill.client.cache import Cache
from slotfill.client.journal import resumed
from slotfill.client.options import Choices, make_options
from slotfill.client.runner import Runner
from slotfill.core.errors import InputError
from slotfill.core.records import Answer, Document, Query
from slotfill.core.settings import Options, Settings
from slotfill.formats.queries import make_queries, read_queries
from slotfill.retrieval.corpora import Watcher

Queries: TypeAlias = Location | Iterable[Query | Mapping[str, Any] | str]

_runner = lru_cache(maxsize=1)(Runner)  # the models stay loaded from call to call


class SlotFiller:
    """Documents, opened once to answer many queries. Give one of `texts`, `corpus` and `index`.

    with SlotFiller(corpus="stories/") as filler:
        answers = filler.fill(["Ines Varga"], type="person")
    """

    def __init__(
        self,
        *,
        texts: Texts | None = None,
        corpus: Locations | None = None,
        index: Location | None = None,
        settings: Settings | None = None,
        watch: Watcher = iter,
    ) -> None:
        self._settings = settings or Settings()
        self._cache = Cache(self._settings.home)
        self._resources = ExitStack()
        if texts is not None and corpus is None and index is None:
            opening = open_texts(texts)
        elif corpus is not None and texts is None and index is None:
            opening = open_corpus(corpus, self._cache, watch)
        elif index is not None and texts is None and corpus is None:
            opening = open_index(index, self._cache, watch)
        else:
            raise InputError("Say where the documents are, with exactly one of texts, corpus and index.")
        self._retrieval = self._resources.enter_context(opening)

    def fill(self, queries: Queries, *, type: str | None = None, **choices: Unpack[Choices]) -> list[Answer]:
        """One answer a query, in order. `type` is for the queries that have none."""
        return list(self.answers(as_queries(queries, type), make_options(**choices)))

    def answers(self, queries: Sequence[Query], options: Options, *, resume: bool = False) -> Iterator[Answer]:
        """Each answer as soon as it is ready. With `resume`, a call that was cut short goes on where it stopped."""
        runner = _runner(self._settings)
        answer = partial(runner.answer, self._retrieval, options=options)
        if not resume:
            return answer(queries)
        run = self._retrieval.commit_data("commit"), options, self._settings, runner.versions(options)
        return resumed(self._cache, run, queries, answer)

    def document(self, id: str) -> Document:
        """The document whose text the offsets of evidence count in."""
        for document in self._retrieval.fetch([id]):
            return document
        raise InputError(f"There is no document {id!r}.")

    def close(self) -> None:
        self._resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def fill(
    queries: Queries,
    *,
    type: str | None = None,
    texts: Texts | None = None,
    corpus: Locations | None = None,
    index: Location | None = None,
    settings: Settings | None = None,
    **choices: Unpack[Choices],
) -> list[Answer]:
    """Facts about people and organisations, from strings, from files and folders, or from an index.

    fill(["Ines Varga"], type="person", texts=["Ines Varga, 61, chairs Norvik."])
    """
    wanted, options = as_queries(queries, type), make_options(**choices)
    with SlotFiller(texts=texts, corpus=corpus, index=index, settings=settings) as filler:
        return list(filler.answers(wanted, options))


def as_queries(queries: Queries, type: str | None = None) -> list[Query]:
    """Checked queries from a file's path, or from a DataFrame, names, mappings and `Query` objects."""
    if isinstance(queries, str) and not Path(queries).suffix[1:].isalnum() and not Path(queries).exists():
        raise InputError(f"There is no file {queries!r}. To look for that name, give it in a list.")
    if isinstance(queries, str | PathLike):
        return read_queries(Path(queries), type)
    return make_queries(map(_row, [queries] if isinstance(queries, Mapping) else listed(queries)), type)


def _row(query: Query | Mapping[str, Any] | str) -> Mapping[str, Any]:
    if isinstance(query, Query):
        return asdict(query)
    return query if isinstance(query, Mapping) else {"name": query}
