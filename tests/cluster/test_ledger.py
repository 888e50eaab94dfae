"""The ledger and the coordinator on a real Redis, with the test in the place of the workers."""

from collections import Counter

import msgspec
import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slotfill.client.cluster import Cluster
from slotfill.coordinator.service import Coordinator
from slotfill.core.answers import Hits, answer_of
from slotfill.core.passages import Candidate, Reading
from slotfill.core.records import Document, Profile, Query
from slotfill.core.settings import Options
from slotfill.messaging.codec import SCHEMA, CodecError, decode, encode
from slotfill.messaging.ledger import PAGE, Item, Ledger, Step
from slotfill.messaging.store import STAGES, Store


class Bench:
    """A database of its own, where a query's name is its number of documents."""

    def __init__(self, rig, window=4):
        url = rig.url.removesuffix("0") + "1"
        self.store, self.cluster = Store(url), Cluster(url)
        self.store.redis.flushdb()
        self.coordinator = Coordinator(self.store, lease=60, window=window)

    def submit(self, id, sizes):
        return self.cluster.enqueue([Query(str(n), str(size), "PER") for n, size in enumerate(sizes)], Options(), id=id)

    def claim(self, id, stage, lease=60, most=2, model=""):
        ledger = Ledger(self.store, id)
        return ledger.claim(stage, ledger.request(), model, "worker", most, lease)

    def finish(self, id, stage, claim):
        step = Step(Ledger(self.store, id), stage)
        for item in claim.items():
            if stage == "retrieval":
                hits = Hits(tuple(f"d{number}" for number in range(int(item.query.name))))
                step.searched(item, hits)
                if hits.keys:
                    step.put("annotation", [Item(item.number, item.query, doc) for doc in hits.keys])
            elif stage == "annotation":
                step.put("classification", [item])
            elif stage == "classification":
                step.file(item, Reading(item.query, item.doc, named=True))
            else:
                readings, skipped = step.ledger.gathered(item, hits := decode(item.body, Hits))
                step.answer(item, answer_of(item.query, hits, readings, Profile(), skipped))
        return step.commit(list(claim.units))

    def drain(self, batch):
        while batch.status().state == "running":
            self.coordinator.advance()
            for stage in STAGES:
                while (claim := self.claim(batch.id, stage)).units:
                    self.finish(batch.id, stage, claim)


@pytest.fixture
def bench(shared_rig):
    return Bench(shared_rig)


@settings(max_examples=30)
@given(
    st.lists(st.integers(0, 3), min_size=1, max_size=2 * PAGE),
    st.lists(
        st.tuples(st.sampled_from(STAGES), st.sampled_from(["finish", "stall", "return"])), min_size=20, max_size=80
    ),
)
def test_each_document_counts_once_however_workers_stall_and_repeat(shared_rig, sizes, moves):
    bench = Bench(shared_rig)
    batch, past = bench.submit("b", sizes), []
    for stage, move in moves:
        bench.coordinator.advance()
        if move == "return" and past:
            bench.finish("b", *past.pop(0))
        elif (claim := bench.claim("b", stage, lease=-1)).units:
            past.append((stage, claim))
            if move == "finish":
                assert bench.finish("b", stage, claim)
    bench.drain(batch)
    assert not any(bench.finish("b", *late) for late in past)
    answers = batch.results()
    assert batch.status().answered == len(answers) == len(sizes)
    for answer, size in zip(answers, sizes):
        assert answer.error or answer.named + len(answer.skipped) == size
    assert sorted(bench.store.redis.keys("slotfill:batch:*")) == [b"slotfill:batch:b:answers", b"slotfill:batch:b:meta"]


def test_a_large_batch_is_let_in_a_window_at_a_time_and_makes_room_for_a_small_one(bench):
    bench.submit("large", [1] * 100 * PAGE)
    bench.coordinator.advance()
    bench.submit("small", [1])
    bench.coordinator.advance()
    assert len(bench.claim("large", "retrieval", most=100).units) == 4
    assert len(bench.claim("small", "retrieval").units) == 1


def test_a_query_that_fails_three_times_alone_fails_and_the_others_finish(bench):
    batch, tries = bench.submit("b", [1, 7, 1]), Counter()
    while bench.coordinator.advance() and (claim := bench.claim("b", "retrieval", lease=-1)).units:
        names = tuple(item.query.name for item in claim.items())
        tries[names] += 1
        if "7" not in names:
            bench.finish("b", "retrieval", claim)
    bench.drain(batch)
    assert tries == {("1", "7", "1"): 1, ("7",): 3, ("1",): 2}
    assert [answer.status for answer in batch.results()] == ["ok", "failed", "ok"]
    assert batch.status().stages["retrieval"].failed == 1


def test_only_the_first_model_gets_a_batchs_units(bench):
    bench.submit("b", [1] * 3 * PAGE)
    bench.coordinator.advance()
    claims = [bench.claim("b", "retrieval", most=1, model=model) for model in ("old", "new", "old")]
    assert [(claim.model, len(claim.units)) for claim in claims] == [("old", 1), ("old", 0), ("old", 1)]


def test_work_that_ends_after_a_delete_leaves_nothing(bench):
    batch = bench.submit("b", [2])
    bench.coordinator.advance()
    claim = bench.claim("b", "retrieval")
    batch.delete()
    assert not bench.finish("b", "retrieval", claim)
    assert bench.store.redis.keys("slotfill:batch:*") == []


def test_a_batch_without_queries_ends(bench):
    batch = bench.submit("b", [])
    bench.drain(batch)
    assert list(batch.answers()) == []


@given(st.text(), st.text())
def test_documents_survive_the_codec(key, text):
    assert decode(encode(Document(key, text)), Document) == Document(key, text)


@given(st.binary())
def test_stray_bytes_are_refused(data):
    with pytest.raises(CodecError):
        decode(data, Document)


def test_another_schema_is_refused_by_number():
    with pytest.raises(CodecError, match=f"schema {SCHEMA + 1}"):
        decode(msgspec.msgpack.encode((SCHEMA + 1, Document("d", "text"))), Document)


def test_numpy_numbers_travel_as_plain_ones():
    sent = Candidate("per:age", 0, numpy.int64(1), 2, numpy.float32(0.5))
    assert decode(encode(sent), Candidate) == Candidate("per:age", 0, 1, 2, 0.5)
