"""The coordinator: lets work in, gathers finished queries, retries what is overdue and keeps the queues stocked.

It holds no state and each of its steps is atomic, so it may be killed at any time, and two may run at once.
"""

import logging
import signal
import threading
import time

from kombu.exceptions import OperationalError
from redis import RedisError

from slotfill.core.answers import Hits
from slotfill.messaging.app import create_app, send
from slotfill.messaging.codec import CodecError, decode
from slotfill.messaging.ledger import PAGE, Item, Ledger, Step
from slotfill.messaging.presence import Presence
from slotfill.messaging.store import STAGES, Store, queue_of

log = logging.getLogger(__name__)

UNITS_A_WORKER = 4
UNITS_TO_SPARE = 8
VALIDATION_DOCUMENTS = 256  # a validation unit takes no more queries once it has this many


class Coordinator:
    def __init__(self, store: Store, lease: float, window: int | None = None) -> None:
        """`window` is the most units in flight; by default it grows with the workers."""
        self._store, self._lease, self._window = store, lease, window
        self._grace_ends = 0.0

    def run(self) -> int:
        """Serves until SIGTERM."""
        stopped, app = threading.Event(), create_app(self._store.url)
        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, lambda *_: stopped.set())
        presence = Presence(self._store, "coordinator", self._lease)
        presence.check()
        presence.start()
        self._give_grace()
        while not stopped.is_set():
            try:
                ledgers = self.advance()
                for stage in STAGES:
                    waiting = (("LLEN", ledger.key(f"waiting:{stage}")) for ledger in ledgers)
                    messages, *units = self._store.read(("LLEN", queue_of(stage)), *waiting)
                    send(app, stage, sum(units) - messages)
                self._store.await_news(0.5)
            except (RedisError, OperationalError) as error:
                log.warning("Redis cannot be used (%s); trying again.", error)
                time.sleep(1)
                self._give_grace()
        presence.stop()
        return 0

    def advance(self) -> list[Ledger]:
        """Moves every active batch on. They share the window, so a small one never waits behind a large one."""
        ledgers = [Ledger(self._store, batch) for batch in self._store.active()]
        workers, now = self._store.workers(), self._store.now()
        window = self._window or UNITS_TO_SPARE + UNITS_A_WORKER * len(
            workers["annotation"] + workers["classification"]
        )
        for ledger in ledgers:
            try:
                self._advance(ledger, max(1, window // len(ledgers)), now)
            except CodecError as error:
                log.error("Batch %s failed. %s", ledger.batch, error)
                ledger.close("failed", f"coordinator: {error}")
        return ledgers

    def _advance(self, ledger: Ledger, window: int, now: float) -> None:
        key = ledger.key
        total, answered, units, backlog, overdue = self._store.read(
            ("HGET", key("meta"), "total"),
            ("LLEN", key("answers")),
            ("HLEN", key("units")),
            ("LLEN", key("backlog")),
            ("ZRANGEBYSCORE", key("claims"), 0, now),
        )
        if answered >= int(total or 0):
            if ledger.close("done"):
                log.info("Batch %s is done.", ledger.batch)
            return
        for unit in overdue if time.monotonic() > self._grace_ends else ():
            if ledger.retry(unit.decode(), "its worker died or ran out of time"):
                log.warning("Batch %s: the worker that held %s has gone.", ledger.batch, unit.decode())
        in_flight = units - backlog + _gather(ledger)
        if (room := min(backlog, window - in_flight)) > 0:
            self._store.atomically([("LMOVE", key("backlog"), key("waiting:retrieval"), "LEFT", "RIGHT")] * room)

    def _give_grace(self) -> None:
        """While Redis was away no worker could extend a deadline, so none counts as overdue for one lease."""
        self._grace_ends = time.monotonic() + self._lease


def _gather(ledger: Ledger) -> int:
    """Sends the queries whose documents are all in to validation, and counts the units that this makes."""
    redis, key, made = ledger.store.redis, ledger.key, 0
    while ready := redis.zrangebyscore(key("open"), 0, 0, start=0, num=PAGE):
        items: list[Item] = []
        documents = 0
        for value in filter(None, redis.hmget(key("searched"), ready)):
            items.append(decode(value, Item))
            documents += len(decode(items[-1].body, Hits).keys)
            if documents >= VALIDATION_DOCUMENTS:
                break
        if not items:
            break
        numbers, step = [item.number for item in items], Step(ledger, "validation")
        step.writes += [("ZREM", key("open"), *numbers), ("HDEL", key("searched"), *numbers)]
        step.put("validation", items)
        step.count("entered:validation", len(items))
        made += step.commit(when=[("HEXISTS", key("searched"), number) for number in numbers])
    return made
