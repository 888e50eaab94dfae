"""One batch's record in Redis: its units of work, who holds them, and what has come of them.

Every change is one atomic step that holds only while the units it settles still exist. So the first result for a unit
wins, and a late or repeated one changes nothing. The keys, each after `slotfill:batch:ID:`, are

    meta           hash    the request, the state, the models and the counts
    units          hash    unit -> its items
    backlog        list    retrieval units that the coordinator has not yet let in
    waiting:STAGE  list    units that a worker may claim
    claims         zset    unit -> its deadline
    open           zset    query -> the number of its documents still on their way
    searched       hash    query -> its item for validation
    readings       hash    query:document -> its reading
    skips          hash    query:document -> why it was set aside
    refusals       hash    worker -> why it cannot take this batch
    answers        list    finished queries, as they came
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

from slotfill.core.answers import Hits
from slotfill.core.passages import Reading
from slotfill.core.records import Answer, Query, Skipped
from slotfill.core.settings import Options
from slotfill.messaging.codec import decode, encode
from slotfill.messaging.store import RUNNING, STAGES, WAKE, Command, Stage, Store

State = Literal["running", "done", "cancelled", "failed"]

PAGE = 32  # items in a retrieval or validation unit
MOST_ATTEMPTS = 3

_WORKING = ("units", "backlog", "claims", "open", "searched", "readings", "skips", "refusals")
_KEPT = ("meta", "answers")

# Gives the model that the batch is bound to, then pairs of a unit and its items. A retried unit goes alone.
_CLAIM = """
local meta, waiting, units, claims, refusals = unpack(KEYS)
local fingerprint, stage, model, worker, most, now, deadline = unpack(ARGV)
if redis.call('HGET', meta, 'fingerprint') ~= fingerprint then return {model} end
local bound = redis.call('HGET', meta, 'model:' .. stage) or model
local reply = {bound}
while bound == model and #reply < 2 * tonumber(most) do
    local unit = redis.call('LPOP', waiting)
    if not unit then break end
    redis.call('ZADD', claims, deadline, unit)
    redis.call('HSETNX', meta, 'model:' .. stage, model)
    redis.call('HSETNX', meta, 'began:' .. stage, now)
    redis.call('HDEL', refusals, worker)
    table.insert(reply, unit)
    table.insert(reply, redis.call('HGET', units, unit))
    if not string.find(unit, ':0:') then break end
end
return reply
"""


@dataclass(frozen=True, slots=True)
class Item:
    """A query, or one document of a query, with what the stage before made of it."""

    number: int  # the query's place in its batch
    query: Query
    doc: str | None = None
    body: bytes = b""  # an encoded Document for annotation, Reading for classification or Hits for validation


@dataclass(frozen=True, slots=True)
class Request:
    options: Options
    fingerprint: str  # of the queries and options


@dataclass(frozen=True, slots=True)
class Claim:
    model: str  # the one that the batch is bound to
    units: dict[str, bytes]

    def items(self) -> list[Item]:
        return [item for items in self.units.values() for item in decode(items, list[Item])]


class Ledger:
    def __init__(self, store: Store, batch: str) -> None:
        self.store = store
        self.batch = batch

    def key(self, name: str) -> str:
        return f"slotfill:batch:{self.batch}:{name}"

    @property
    def is_running(self) -> Command:
        return "ZSCORE", RUNNING, self.batch

    def open(self, queries: Sequence[Query], request: Request, keep: int) -> bool:
        """Records a new batch; false if there is one of this id."""
        now, step = self.store.now(), Step(self, "retrieval")
        step.postpone([Item(number, query) for number, query in enumerate(queries)])
        facts = "options", encode(request.options), "fingerprint", request.fingerprint, "total", len(queries)
        step.writes += [
            ("HSET", self.key("meta"), *facts, "state", "running", "submitted", now, "keep", keep),
            ("ZADD", RUNNING, now, self.batch),
        ]
        return self.store.atomically(step.writes + WAKE, unless=[("EXISTS", self.key("meta"))])

    def request(self) -> Request | None:
        options, fingerprint = self.store.redis.hmget(self.key("meta"), "options", "fingerprint")
        return Request(decode(options, Options), fingerprint.decode()) if options else None

    def claim(self, stage: Stage, request: Request, model: str, worker: str, most: int, lease: float) -> Claim:
        """Takes up to `most` waiting units. The first claim binds the batch to its model, and no other gets any."""
        keys = [self.key(name) for name in ("meta", f"waiting:{stage}", "units", "claims", "refusals")]
        now = self.store.now()
        words = request.fingerprint, stage, model, worker, most, now, now + lease
        bound, *pairs = self.store.redis.eval(_CLAIM, len(keys), *keys, *words)
        return Claim(bound.decode(), {unit.decode(): items or b"" for unit, items in zip(pairs[::2], pairs[1::2])})

    def extend(self, units: Iterable[str], lease: float) -> None:
        self.store.redis.zadd(self.key("claims"), dict.fromkeys(units, self.store.now() + lease), xx=True)

    def refuse(self, worker: str, reason: str) -> None:
        self.store.atomically([("HSET", self.key("refusals"), worker, reason)], when=[self.is_running])

    def retry(self, unit: str, reason: str) -> bool:
        """After a failure: splits a unit into single items, tries a single again, or at last sets it aside."""
        if (items := self.store.redis.hget(self.key("units"), unit)) is None:
            return False
        stage, attempt = _parts(unit)
        step = Step(self, stage)
        for item in decode(items, list[Item]):
            if attempt < MOST_ATTEMPTS:
                step.put(stage, [item], attempt + 1)
            else:
                step.set_aside(item, f"{stage} failed on it {MOST_ATTEMPTS} times: {reason}")
        return step.commit([unit])

    def release(self, claim: Claim) -> None:
        """Hands units back untried."""
        for unit, items in claim.units.items():
            stage, attempt = _parts(unit)
            step = Step(self, stage)
            step.put(stage, decode(items, list[Item]), attempt)
            step.commit([unit])

    def gathered(self, item: Item, hits: Hits) -> tuple[list[Reading], list[Skipped]]:
        """What has come of a query's documents, in retrieval's order."""
        fields = [f"{item.number}:{doc}" for doc in hits.keys]
        if not fields:
            return [], []
        readings, skips = self.store.read(*(("HMGET", self.key(name), *fields) for name in ("readings", "skips")))
        return [decode(one, Reading) for one in readings if one], [decode(one, Skipped) for one in skips if one]

    def answers(self, start: int, most: int) -> list[tuple[int, Answer]]:
        """Finished queries with their numbers, in the order in which they finished."""
        values = self.store.redis.lrange(self.key("answers"), start, start + most - 1)
        return [decode(value, tuple[int, Answer]) for value in values]

    def close(self, state: State, error: str = "") -> bool:
        """Ends a running batch: its work is dropped, and its answers stay for the time it asked."""
        keep = self.store.redis.hget(self.key("meta"), "keep") or 0
        writes: list[Command] = [
            *self._drop_work(),
            ("HSET", self.key("meta"), "state", state, "error", error, "ended", self.store.now()),
            *(("EXPIRE", self.key(name), keep) for name in _KEPT),
        ]
        return self.store.atomically(writes, when=[self.is_running])

    def delete(self) -> bool:
        writes = [*self._drop_work(), ("UNLINK", *map(self.key, _KEPT))]
        return self.store.atomically(writes, when=[("EXISTS", self.key("meta"))])

    def _drop_work(self) -> list[Command]:
        names = *_WORKING, *(f"waiting:{stage}" for stage in STAGES)
        return [("UNLINK", *map(self.key, names)), ("ZREM", RUNNING, self.batch)]


class Step:
    """What comes of some units at one stage. Nothing is written until `commit`, and then all of it."""

    def __init__(self, ledger: Ledger, stage: Stage) -> None:
        self.ledger = ledger
        self.stage = stage
        self.writes: list[Command] = []
        self._counts: dict[str, float] = {}

    def count(self, name: str, amount: float = 1) -> None:
        self._counts[name] = self._counts.get(name, 0) + amount

    def put(self, stage: Stage, items: Sequence[Item], attempt: int = 0) -> None:
        """A unit for a stage. Retried units stay at the head of the line, where a claim looks for them."""
        self._write("LPUSH" if attempt else "RPUSH", f"waiting:{stage}", self._unit(stage, items, attempt))

    def postpone(self, items: Sequence[Item]) -> None:
        """Work for retrieval, ahead of the rest of the backlog."""
        for start in reversed(range(0, len(items), PAGE)):
            self._write("LPUSH", "backlog", self._unit("retrieval", items[start : start + PAGE], 0))

    def searched(self, item: Item, hits: Hits) -> None:
        """The query waits until each of these documents is filed or set aside."""
        self._write("HSET", "searched", item.number, encode(Item(item.number, item.query, body=encode(hits))))
        self._write("ZADD", "open", len(hits.keys), item.number)
        self.count("done:retrieval")
        self.count("entered:annotation", len(hits.keys))

    def file(self, item: Item, reading: Reading) -> None:
        self._settle(item, "readings", reading)

    def answer(self, item: Item, answer: Answer) -> None:
        self._write("RPUSH", "answers", encode((item.number, answer)))
        self.count(f"{'failed' if answer.error else 'done'}:{self.stage}")
        for doc in decode(item.body, Hits).keys if item.body else ():
            self._write("HDEL", "readings", f"{item.number}:{doc}")
            self._write("HDEL", "skips", f"{item.number}:{doc}")

    def set_aside(self, item: Item, reason: str) -> None:
        """A document is skipped and its query goes on; a query fails."""
        if item.doc is None:
            self.answer(item, Answer(item.query, error=reason))
        else:
            self._settle(item, "skips", Skipped(item.doc, reason))
            self.count("failed:classification" if self.stage == "classification" else "failed:annotation")

    def commit(self, units: Sequence[str] = (), when: Sequence[Command] = ()) -> bool:
        """Settles the units; false, with nothing written, if one of them was settled before."""
        key = self.ledger.key
        settled: list[Command] = [("HDEL", key("units"), *units), ("ZREM", key("claims"), *units)] if units else []
        counts = [("HINCRBYFLOAT", key("meta"), name, amount) for name, amount in self._counts.items()]
        conditions = [*when, *(("HEXISTS", key("units"), unit) for unit in units)]
        return self.ledger.store.atomically([*settled, *self.writes, *counts, *WAKE], when=conditions)

    def _settle(self, item: Item, name: str, value: Reading | Skipped) -> None:
        self._write("HSET", name, f"{item.number}:{item.doc}", encode(value))
        self._write("ZINCRBY", "open", -1, item.number)

    def _unit(self, stage: Stage, items: Sequence[Item], attempt: int) -> str:
        unit = f"{stage}:{attempt}:{uuid4().hex[-16:]}"
        self._write("HSET", "units", unit, encode(items))
        return unit

    def _write(self, command: str, name: str, *words: str | bytes | int) -> None:
        self.writes.append((command, self.ledger.key(name), *words))


def _parts(unit: str) -> tuple[Stage, int]:
    """A unit's name holds its stage and which attempt alone this is, or 0 if it has never failed."""
    name, attempt, _ = unit.split(":")
    return next(stage for stage in STAGES if stage == name), int(attempt)
