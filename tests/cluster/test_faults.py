import signal

import pytest
import queue_rig
from queue_rig import PATIENCE, differences, until

from slotfill.client import Query
from slotfill.client.cluster import Unfinished
from slotfill.messaging.store import STAGES, queue_of

LIVIA = Query("livia", "Livia Castell", "PER")


def finished(batch):
    return list(batch.answers(ordered=True, timeout=PATIENCE))


def test_the_queue_answers_as_the_embedded_runner_does(submit, expected):
    assert differences(finished(submit()), expected) == []


@pytest.mark.parametrize("stage", STAGES)
def test_a_worker_is_killed_at_work(rig, submit, expected, stage):
    assert differences(finished(queue_rig.kill_worker(rig, submit, stage)), expected) == []


def test_the_coordinator_is_killed(rig, submit, expected):
    assert differences(finished(queue_rig.kill_coordinator(rig, submit)), expected) == []


def test_redis_is_killed(rig, submit, expected):
    workers = dict(rig.processes)
    assert differences(finished(queue_rig.kill_redis(rig, submit)), expected) == []
    assert [name for name, process in workers.items() if process.poll() is not None] == ["redis"]


def test_every_message_comes_twice(rig, submit, expected):
    batch = queue_rig.send_twice(rig, submit)
    assert differences(finished(batch), expected) == []
    assert batch.status().answered == len(expected)
    rig.stop("coordinator")


def test_a_stage_has_no_worker_for_longer_than_every_deadline(rig, submit, expected):
    batch = queue_rig.leave_without(rig, submit, "validation", 11, "--time-limit", 10)
    assert differences(finished(batch), expected) == []


def test_lost_messages_are_sent_again(rig, submit, expected):
    rig.stop("validation")
    batch = submit()
    until(lambda: rig.store.redis.delete(queue_of("validation")))
    rig.start("validation")
    assert differences(finished(batch), expected) == []


def test_a_worker_that_comes_back_from_the_dead_changes_nothing(rig, submit, expected):
    batch = rig.freeze_at_work("validation", submit)
    held = set(rig.claims(batch, "validation"))
    until(lambda: held.isdisjoint(rig.claims(batch)))
    rig.signal("validation", signal.SIGCONT)
    assert differences(finished(batch), expected) == []
    assert batch.status().answered == len(expected)


def test_sigterm_finishes_the_work_in_hand(rig, submit):
    batch = rig.freeze_at_work("annotation", submit)
    rig.kill("coordinator")  # so that nothing but the worker can settle its unit
    rig.processes["annotation"].terminate()
    rig.signal("annotation", signal.SIGCONT)
    assert rig.processes.pop("annotation").wait(PATIENCE) == 0
    assert rig.claims(batch, "annotation") == []
    assert batch.status().stages["annotation"].done > 0
    batch.delete()


def test_a_document_that_kills_its_worker_is_set_aside_by_name(rig, names, embedded):
    livia, *others = finished(rig.cluster.submit([LIVIA, *names[1:9]], classifier="faulty_classifiers:Dies"))
    assert {skip.source: skip.reason for skip in livia.skipped} == {
        "fatal": "classification failed on it 3 times: its worker died or ran out of time",
        "faulty": "classification failed on it 3 times: ValueError",
    }
    assert (rig.folder / "deaths").read_text().split().count("1") == 3
    assert (livia.status, livia.read) == ("ok", 1)
    assert "Turin" in [fill.value for fill in livia.fills]
    unharmed = embedded(names[1:9], classifier="slotfill.classification.transformer:Transformer")
    assert differences(others, unharmed) == []
    assert "nightshade" not in rig.log.read_text()


def test_a_document_that_hangs_its_worker_is_set_aside(rig):
    rig.stop("classification")
    rig.start("classification", "--time-limit", 2)
    (livia,) = finished(rig.cluster.submit([LIVIA], classifier="faulty_classifiers:Hangs"))
    rig.kill("classification")
    assert [skip.source for skip in livia.skipped] == ["fatal"]
    assert livia.read == 2


def test_a_batch_is_never_answered_by_two_models(rig, archive, names):
    def submit():
        return rig.cluster.submit(names, classifier="faulty_classifiers:Hangs")

    batch = rig.freeze_at_work("classification", submit)
    began_with = batch.status().stages["classification"].model
    rig.kill("classification")
    (archive / "models" / "hangs.txt").write_text("retrained")
    rig.start("classification")
    until(lambda: any(f"began with the model {began_with}" in line for line in batch.status().obstacles))
    with pytest.raises(Unfinished, match="goes on"):
        list(batch.answers(timeout=0))
    assert len(finished(submit())) == len(names)  # a new batch takes the new model

    rig.kill("classification")
    (archive / "models" / "hangs.txt").unlink()
    rig.start("classification")
    assert len(finished(batch)) == len(names)
    assert batch.status().stages["classification"].model == began_with
