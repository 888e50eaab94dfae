"""Batches as a user meets them, on the command line and in Python."""

import base64
import json
import signal
import subprocess
from pathlib import Path

import msgpack
import pytest
from queue_rig import PATIENCE, SLOTFILL, differences, free_port, until

from slotfill.client import Cluster, Query, build_index
from slotfill.client.cluster import Unfinished
from slotfill.core.errors import InputError, SetupError
from slotfill.core.settings import Options
from slotfill.messaging.store import STAGES, queue_of

INES = "--person", "Ines Varga"


def values(output):
    return {(row["slot"], row["value"]) for row in map(json.loads, output.splitlines())}


def test_submit_status_results_and_delete(rig):
    batch = rig.slotfill("submit", *INES).stdout.strip()
    until(lambda: rig.cluster.batch(batch).status().state == "done")
    results = rig.slotfill("results", batch, "--format", "jsonl")
    assert results.returncode == 0
    assert ("per:date_of_birth", "1940-03-04") in values(results.stdout)
    assert "1 of 1 queries answered" in rig.slotfill("status", batch).stdout
    stages = json.loads(rig.slotfill("status", batch, "--json").stdout)["stages"]
    assert [(s["done"], s["waiting"], s["failed"]) for s in stages.values()] == [
        (1, 0, 0),
        (2, 0, 0),
        (2, 0, 0),
        (1, 0, 0),
    ]
    assert batch in rig.slotfill("status").stdout
    assert rig.slotfill("delete", batch).returncode == 0
    gone = rig.slotfill("results", batch)
    assert (gone.returncode, gone.stderr.count("\n")) == (2, 1)
    assert f"no batch {batch}" in gone.stderr


def test_options_travel_with_the_batch(rig, names, embedded):
    choices = {
        "since": "2020-01-01",
        "max_docs": 5,
        "slots": "per:title,org:top_members_employees",
        "min_confidence": 0.1,
    }
    answers = list(rig.cluster.submit(names[:3], **choices).answers(ordered=True))
    assert (answers[0].matched, answers[0].read) == (36, 5)
    assert differences(answers, embedded(names[:3], **choices)) == []


@pytest.mark.parametrize("choices", [{"classifier": "logreg"}, {"preset": "paper"}])
def test_the_papers_classifiers_answer_as_they_do_embedded(rig, names, embedded, choices):
    answers = list(rig.cluster.submit(names[1:4], **choices).answers(ordered=True, timeout=PATIENCE))
    assert all(answer.named for answer in answers)
    assert differences(answers, embedded(names[1:4], **choices)) == []


def test_the_same_id_twice_is_one_batch(rig):
    first, second = (rig.slotfill("submit", *INES, "--id", "nightly", "--wait", "--format", "jsonl") for _ in range(2))
    assert first.stdout == second.stdout != ""
    assert "submitted before" in second.stderr
    assert rig.cluster.batch("nightly").status().stages["retrieval"].done == 1
    other = rig.slotfill("submit", "--person", "Tomas Holt", "--id", "nightly")
    assert other.returncode == 2
    assert "other queries or options" in other.stderr


def test_a_missing_stage_is_named_and_the_batch_outlives_its_client(rig):
    rig.stop("validation")
    until(lambda: not rig.cluster.workers()["validation"])
    command = [*SLOTFILL, "submit", *INES, "--id", "orphan", "--wait"]
    with subprocess.Popen(command, env=rig.environment, stderr=subprocess.PIPE, text=True) as client:
        assert any("No validation worker is alive" in line for line in client.stderr)
        client.kill()
    assert "No validation worker is alive" in rig.slotfill("status", "orphan").stdout
    unfinished = rig.slotfill("results", "orphan")
    assert unfinished.returncode == 3
    assert "unfinished: 0 of 1" in unfinished.stderr
    rig.start("validation")
    assert [answer.status for answer in rig.cluster.batch("orphan").answers(timeout=PATIENCE)] == ["ok"]


def test_cancel_keeps_the_answers_so_far_and_drops_the_rest(rig, names):
    rig.signal("annotation", signal.SIGSTOP)
    batch = rig.cluster.submit([names[1], names[-1]])
    assert next(batch.answers()).query.id == "nobody"  # it has no documents to annotate
    assert "cancelled: 1 of 2" in rig.slotfill("cancel", batch.id).stderr
    rig.signal("annotation", signal.SIGCONT)
    assert [answer.query.id for answer in batch.results()] == ["nobody"]
    assert rig.slotfill("results", batch.id).returncode == 3
    assert len(rig.store.redis.keys(f"slotfill:batch:{batch.id}:*")) == 2
    with pytest.raises(Unfinished, match="cancelled"):
        list(batch.answers())


def test_results_expire_when_stated(rig, names):
    kept, brief = (rig.cluster.submit(names[-1:], keep_days=days) for days in (2, 1e-5))
    list(kept.answers())
    assert kept.status().expires == pytest.approx(rig.store.now() + 2 * 86400, abs=PATIENCE)
    until(lambda: not rig.store.redis.keys(f"slotfill:batch:{brief.id}:*"))


def test_retrieval_sees_a_new_commit(rig, archive, tmp_path):
    def status():
        return next(rig.cluster.submit(["Edith Quarles"], type="person").answers()).status

    assert status() == "not found"
    (tmp_path / "late.txt").write_text("Edith Quarles was born in York.")
    build_index(tmp_path / "late.txt", archive / "index")
    assert status() == "ok"


@pytest.mark.parametrize(
    "options, cause",
    [(Options(classifier="this:Zen"), "not allowed"), (Options(annotator="spacy"), "no annotator 'spacy'")],
)
def test_a_batch_that_asks_for_what_workers_do_not_have_fails(rig, names, options, cause):
    batch = rig.cluster.enqueue(names[1:2], options)
    with pytest.raises(Unfinished, match=cause):
        list(batch.answers())
    assert rig.slotfill("results", batch.id).returncode == 1
    assert "Zen of Python" not in rig.log.read_text()  # which importing that module prints


def test_a_worker_without_an_index_says_so_and_leaves_the_batch(rig, names, tmp_path):
    rig.stop("retrieval")
    rig.start("retrieval", "--index", tmp_path)
    batch = rig.cluster.submit(names[1:2])
    until(lambda: any("no index here" in line for line in batch.status().obstacles))
    rig.stop("retrieval")
    rig.start("retrieval")
    assert next(batch.answers()).status == "ok"


def test_a_malformed_message_is_set_aside_and_stops_no_worker(rig, names):
    def message(body, kind="application/x-msgpack", task="slotfill.annotate", **headers):
        properties = {"delivery_tag": "1", "delivery_info": {}, "body_encoding": "base64"}
        envelope = {"content-type": kind, "content-encoding": "binary", "properties": properties}
        body = base64.b64encode(body).decode()
        return json.dumps(envelope | {"body": body, "headers": {"task": task, "id": "1", **headers}})

    good = msgpack.packb([[], {"schema": 1}, {}])
    reasons = {
        b"\xff\x00 Top secret": "not a Celery message",
        "{}": "not a Celery message",
        message(b"[[], {}, {}]", kind="application/json"): "not a Celery message",
        message(good, eta="soon"): "not a Celery message",
        message(good, task="celery.chord"): "does not call slotfill.annotate",
        message(b"\xc1"): "not msgpack of a known schema",
        message(msgpack.packb([[], {"schema": 99}, {}])): "not in schema 1",
    }
    rig.store.redis.lpush(queue_of("annotation"), *reasons)
    until(lambda: len(rig.cluster.rejected()) == len(reasons))
    for rejected, reason in zip(reversed(rig.cluster.rejected()), reasons.values()):
        assert reason in rejected.reason
    assert "7 messages set aside" in rig.slotfill("status").stdout
    assert next(rig.cluster.submit(names[1:2]).answers()).status == "ok"
    assert all(process.poll() is None for process in rig.processes.values())
    assert "Top secret" not in rig.log.read_text()


def test_a_damaged_unit_fails_its_batch_and_stops_no_worker(rig, names):
    rig.signal("retrieval", signal.SIGSTOP)
    batch = rig.cluster.submit(names[1:2])
    units = f"slotfill:batch:{batch.id}:units"
    rig.store.redis.hset(units, rig.store.redis.hkeys(units)[0], b"\xc1")
    rig.signal("retrieval", signal.SIGCONT)
    with pytest.raises(Unfinished, match="not msgpack of a known schema"):
        list(batch.answers())
    assert next(rig.cluster.submit(names[1:2]).answers()).status == "ok"


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="reads /proc")
def test_each_worker_loads_only_what_it_needs(rig):
    def libraries(role):
        pid = rig.processes[role].pid
        family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        maps = "".join(Path(f"/proc/{member}/maps").read_text() for member in family)
        return {name for name in ("libtorch", "libjvm") if name in maps}

    assert list(map(libraries, [*STAGES, "coordinator"])) == [{"libjvm"}, {"libtorch"}, {"libtorch"}, set(), set()]


def test_redis_wants_its_password_and_no_message_shows_it(rig):
    with pytest.raises(SetupError, match="refuses the password"):
        Cluster(rig.url.replace(f":{rig.password}@", "")).workers()
    with pytest.raises(SetupError, match="does not answer") as refusal:
        Cluster(f"redis://:hunter2@127.0.0.1:{free_port()}").workers()
    assert "hunter2" not in str(refusal.value)
    assert rig.password not in rig.log.read_text()
    assert (rig.folder / "cluster" / "redis-password").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("url", ["localhost:6379", "http://localhost", "redis://:a/b@host", "redis://host/first"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(InputError, match="must be like"):
        Cluster(url)


def test_without_a_cluster_the_error_says_how_to_start_one():
    with pytest.raises(SetupError, match="slotfill up"):
        Cluster()


@pytest.mark.parametrize(
    "keywords", [{"id": ""}, {"id": "a:b"}, {"id": "*"}, {"keep_days": 0}, {"keep_days": float("nan")}]
)
def test_a_bad_id_or_expiry_is_refused(shared_rig, keywords):
    with pytest.raises(InputError):
        shared_rig.cluster.submit([Query("q", "Ines Varga", "PER")], **keywords)
