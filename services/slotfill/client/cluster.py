"""The Python API of a cluster.

batch = Cluster().submit(["Ines Varga"], type="person")
for answer in batch.answers():
    print(answer.query.name, answer.fills)
"""

import logging
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, Unpack

from slotfill.client.options import Choices, make_options
from slotfill.coordinator.status import Status, all_statuses, status_of
from slotfill.core.errors import InputError, SlotfillError
from slotfill.core.records import Answer, Query
from slotfill.core.settings import Options
from slotfill.messaging.address import shown
from slotfill.messaging.codec import encode
from slotfill.messaging.ledger import Ledger, Request
from slotfill.messaging.store import AWAY, Rejected, Role, Store

if TYPE_CHECKING:
    from slotfill.client.api import Queries

log = logging.getLogger(__name__)

KEEP_DAYS = 7
MOST_KEEP_DAYS = 3650
POLL_SECONDS = 0.2
PAGE = 500  # answers read at a time


class Unfinished(SlotfillError):
    """The batch that was awaited was cancelled or failed, or the wait ran out."""


class Cluster:
    """The cluster whose Redis is at `url`, or at SLOTFILL_REDIS_URL, or else the one that `slotfill up` runs."""

    def __init__(self, url: str | None = None) -> None:
        self._store = Store(url)
        self.address = shown(self._store.url)

    def submit(
        self,
        queries: "Queries",
        *,
        type: str | None = None,
        id: str | None = None,
        keep_days: float = KEEP_DAYS,
        **choices: Unpack[Choices],
    ) -> "Batch":
        """Queues a batch, which goes on without this process. The same `id` twice is one batch."""
        from slotfill.client.api import as_queries

        return self.enqueue(as_queries(queries, type), make_options(**choices), id=id, keep_days=keep_days)

    def enqueue(
        self, queries: Sequence[Query], options: Options, *, id: str | None = None, keep_days: float = KEEP_DAYS
    ) -> "Batch":
        """As `submit`, for queries and options that are already checked."""
        if not 0 < keep_days <= MOST_KEEP_DAYS:
            raise InputError(f"Results are kept for more than 0 and at most {MOST_KEEP_DAYS} days, not {keep_days:g}.")
        ledger = self._ledger(f"{time.strftime('%Y%m%d')}-{secrets.token_hex(4)}" if id is None else id)
        request = Request(options, sha256(encode((queries, options))).hexdigest())
        with self._store.reaching():
            if not ledger.open(queries, request, max(1, round(keep_days * 86400))):
                if ledger.request() != request:
                    raise InputError(
                        f"Batch {ledger.batch} has other queries or options. Delete it, or choose another id."
                    )
                log.warning("Batch %s was submitted before, and is not run again.", ledger.batch)
        return Batch(ledger, options)

    def batch(self, id: str) -> "Batch":
        ledger = self._ledger(id)
        with self._store.reaching():
            if not (request := ledger.request()):
                raise _missing(id)
        return Batch(ledger, request.options)

    def batches(self) -> list[Status]:
        with self._store.reaching():
            return all_statuses(self._store)

    def workers(self) -> dict[Role, list[str]]:
        """The names of the live workers of each stage, and of the coordinators."""
        with self._store.reaching():
            return self._store.workers()

    def rejected(self) -> list[Rejected]:
        """The latest messages that workers set aside, newest first."""
        with self._store.reaching():
            return self._store.rejected()

    def _ledger(self, id: str) -> Ledger:
        if not re.fullmatch(r"\w[\w.+-]{0,99}", id):
            raise InputError(f"{id!r} cannot be a batch's id. Use up to 100 letters, digits, dots and dashes.")
        return Ledger(self._store, id)


class Batch:
    def __init__(self, ledger: Ledger, options: Options) -> None:
        self.id = ledger.batch
        self.options = options
        self._ledger = ledger
        self._reaching = ledger.store.reaching

    def status(self) -> Status:
        with self._reaching():
            return self._status()

    def results(self) -> list[Answer]:
        """The answers so far, in the order of the queries."""
        with self._reaching():
            found = dict(self._since(0))
        return [found[number] for number in sorted(found)]

    def answers(self, *, ordered: bool = False, timeout: float | None = None) -> Iterator[Answer]:
        """Every answer as it comes, or in the order of the queries. Logs a warning for what holds the batch up."""
        early: dict[int, Answer] = {}
        due = 0
        for number, answer in self._follow(timeout):
            early[number if ordered else due] = answer
            while due in early:
                yield early.pop(due)
                due += 1

    def cancel(self) -> bool:
        """Drops the work that is left and keeps the answers so far. False if the batch had ended."""
        with self._reaching():
            return self._ledger.close("cancelled")

    def delete(self) -> None:
        """Removes the batch and its answers, whether or not it has ended."""
        with self._reaching():
            self._ledger.delete()

    def _follow(self, timeout: float | None) -> Iterator[tuple[int, Answer]]:
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        seen: set[int] = set()
        obstacles: tuple[str, ...] = ()
        while True:
            told = obstacles
            with self._reaching():
                try:
                    status = self._status()
                    yield from self._unseen(seen, len(seen))
                    if status.state != "running" and len(seen) < status.answered:
                        yield from self._unseen(seen, 0)  # a Redis that lost its last writes may reorder them
                except AWAY:
                    obstacles = ("Redis does not answer; waiting for it.",)
                else:
                    if status.state == "done":
                        return
                    if status.state != "running":
                        raise Unfinished(describe(status))
                    obstacles = status.obstacles
            for obstacle in obstacles:
                if obstacle not in told:
                    log.warning("%s", obstacle)
            if time.monotonic() > deadline:
                raise Unfinished(
                    " ".join((f"Batch {self.id} is not done after {timeout:g} s, and goes on.", *obstacles))
                )
            time.sleep(POLL_SECONDS)

    def _unseen(self, seen: set[int], start: int) -> Iterator[tuple[int, Answer]]:
        for number, answer in self._since(start):
            if number not in seen:
                seen.add(number)
                yield number, answer

    def _since(self, start: int) -> Iterator[tuple[int, Answer]]:
        while page := self._ledger.answers(start, PAGE):
            yield from page
            start += len(page)

    def _status(self) -> Status:
        if not (status := status_of(self._ledger)):
            raise _missing(self.id)
        return status


def describe(status: Status) -> str:
    state = {"running": "is unfinished", "done": "is done", "cancelled": "was cancelled", "failed": "failed"}
    summary = f"Batch {status.batch} {state[status.state]}: {status.answered:,} of {status.total:,} queries answered."
    return f"{summary} {status.error}" if status.error else summary


def _missing(id: str) -> InputError:
    return InputError(f"There is no batch {id}; it may have expired. `slotfill status` lists the batches.")
