"""Keeps a run's finished answers, so that a run which is killed need not start again."""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import msgspec
from filelock import Timeout

from slotfill.client.cache import Cache, remove
from slotfill.core.records import Answer, Query

FORMAT = 1

log = logging.getLogger(__name__)


def resumed(
    cache: Cache, run: object, queries: Sequence[Query], answer: Callable[[Sequence[Query]], Iterator[Answer]]
) -> Iterator[Answer]:
    """The queries' answers in order. `run` stands for all else that they depend on."""
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(cache.entry("runs", (FORMAT, run, queries), wait=False))
        except Timeout:  # the very same run is going on in another process, and the journal is its own
            yield from answer(queries)
            return
        yield from _through_journal(folder / "answers.jsonl", queries, answer)
    remove(folder)


def _through_journal(
    path: Path, queries: Sequence[Query], answer: Callable[[Sequence[Query]], Iterator[Answer]]
) -> Iterator[Answer]:
    with path.open("a+b") as file:
        done = 0
        for done, finished in enumerate(_replay(file), 1):  # noqa: B007
            yield finished
        if done:
            log.warning("Resuming an earlier run, which finished %s of %s queries.", f"{done:,}", f"{len(queries):,}")
        for finished in answer(queries[done:]):
            file.write(json.dumps(msgspec.to_builtins(finished)).encode() + b"\n")
            file.flush()
            yield finished


def _replay(file: BinaryIO) -> Iterator[Answer]:
    """Up to the first line that was cut short or tells of a failure. The file is cut there."""
    file.seek(end := 0)
    for line in file:
        try:
            answer = msgspec.convert(json.loads(line), Answer)
        except ValueError:
            break
        if answer.error or not line.endswith(b"\n"):
            break
        end += len(line)
        yield answer
    file.truncate(end)
