import datetime
import gc
import re
from pathlib import Path

import pandas
import pytest

from slotfill import client
from slotfill.client import Document, Query, Settings, SlotFiller, SlotfillError, fill, make_options, rows, runner
from slotfill.client.cache import Cache
from slotfill.core.slots import Slot
from slotfill.validation.stage import Validation

EXACT = Settings(precision="float32")


def facts(answers):
    return [(row["query"], row["slot"], row["value"], row["evidence"]) for row in rows(answers)]


@pytest.fixture(scope="module")
def answers(queries, story_index):
    return fill(queries, index=story_index, settings=EXACT)


def test_plain_facts_come_with_their_evidence(answers, stories):
    frame = pandas.DataFrame(rows(answers))
    found = set(zip(frame["query"], frame.slot, frame.value))
    assert {("varga", "per:date_of_birth", "1961-03-04"), ("norvik", "org:city_of_headquarters", "Bergen")} <= found
    texts = {story.id: story.text for story in stories}
    for evidence in frame.evidence.explode():
        assert texts[evidence["doc"]][evidence["start"] : evidence["end"]] == evidence["text"]
    assert [(answer.status, answer.read) for answer in answers] == [("ok", 2), ("ok", 2), ("ok", 1), ("not found", 0)]


def test_strings_a_corpus_and_an_index_give_the_same(answers, stories, queries, corpus_file, queries_file):
    assert facts(fill(queries, texts=stories, settings=EXACT)) == facts(answers)
    assert facts(fill(str(queries_file), corpus=str(corpus_file), settings=EXACT)) == facts(answers)


@pytest.mark.parametrize("limit, value", [("CHUNK_PAIRS", 1), ("CHUNK_PAIRS", 3), ("CHUNK_CHARACTERS", 150)])
def test_chunks_change_nothing(answers, queries, story_index, monkeypatch, limit, value):
    monkeypatch.setattr(runner, limit, value)
    assert facts(fill(queries, index=story_index, settings=EXACT)) == facts(answers)


@pytest.mark.parametrize(
    "texts, doc", [("Ann Roe left.", "1"), (["", float("nan"), "Ann Roe left."], "3"), ({7: "Ann Roe left."}, "7")]
)
def test_texts_in_memory_get_ids(texts, doc):
    with SlotFiller(texts=texts, settings=EXACT) as filler:
        assert filler.document(doc) == Document(doc, "Ann Roe left.")
        assert filler.fill(["Ann Roe"], type="person")[0].named == 1


@pytest.mark.parametrize("is_enabled", [True, False])
def test_the_garbage_collector_is_left_as_it_was(is_enabled):
    (gc.enable if is_enabled else gc.disable)()
    try:
        fill([Query("q", "Ann Roe", "PER")], texts=["Ann Roe is a judge."])
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()


def test_options_reach_the_stages(story_index):
    with SlotFiller(index=story_index, settings=EXACT) as filler:
        varga = [{"name": "Ines Varga", "type": "person"}]
        assert {row["slot"] for row in rows(filler.fill(varga, slots="PER:Date_of_Birth"))} == {"per:date_of_birth"}
        assert filler.fill(varga, since=datetime.date(2019, 6, 1))[0].read == 1
        assert filler.fill(varga, max_docs=1)[0].status == "capped"
        assert "'gone' is not in the corpus" in filler.fill([Query("q", "Ines Varga", "PER", docid="gone")])[0].notes[0]


def test_the_papers_preset_takes_the_cnn_unless_another_is_named():
    assert (make_options(preset="paper").classifier, make_options(preset="paper").needs) == ("cnn", ("tags", "trees"))
    assert make_options(preset="paper", classifier="transformer").classifier == "transformer"


@pytest.mark.parametrize(
    "queries, keywords, message",
    [
        ("Ines Varga", {"texts": "A."}, "give it in a list"),
        (["Ines Varga"], {"texts": "A."}, "no type"),
        ([Query("q", " ", "PER")], {"texts": "A."}, "empty name"),
        ([], {}, "exactly one"),
        ([], {"texts": Path("stories")}, "Give it as `corpus`"),
        ([], {"texts": "A.", "corpus": "."}, "exactly one"),
        ([], {"texts": "A.", "max_doc": 3}, "no option 'max_doc'"),
        ([], {"texts": "A.", "max_docs": 0}, "at least 1"),
        ([], {"texts": "A.", "preset": "fast"}, "no preset"),
        ([], {"texts": [Document("d", "A.", "1 May")]}, "YYYY-MM-DD"),
    ],
)
def test_bad_arguments_are_named(queries, keywords, message):
    with pytest.raises(SlotfillError, match=message):
        fill(queries, **keywords)


def test_a_document_that_raises_is_named_and_the_others_are_answered(fragile):
    texts = {"good": "Ann Roe, 54, left.", "bad": "Ann Roe met Bo Dahl and took poison.", "other": "Eva Holt, 61, won."}
    ann, bo, eva = fill(
        ["Ann Roe", "Bo Dahl", "Eva Holt"], type="person", texts=texts, classifier=fragile, settings=EXACT
    )
    assert [(skip.source, skip.reason) for skip in ann.skipped] == [("bad", "ValueError: poisoned")]
    assert (ann.status, ann.read, ann.fills[0].value, eva.fills[0].value) == ("ok", 1, "54", "61")
    assert (bo.status, eva.skipped) == ("failed", ())


def test_a_query_that_raises_fails_alone(queries, story_index, monkeypatch):
    validate = Validation.validate
    monkeypatch.setattr(
        Validation, "validate", lambda s, q, *rest: 1 / 0 if q.id == "norvik" else validate(s, q, *rest)
    )
    assert [a.status for a in fill(queries, index=story_index, settings=EXACT)] == ["ok", "failed", "ok", "not found"]


def test_a_run_resumes_past_a_torn_line_but_only_if_it_is_the_same(answers, queries, story_index, caplog):
    with SlotFiller(index=story_index, settings=EXACT) as filler:
        cut_short = filler.answers(queries, make_options(), resume=True)
        first = [next(cut_short), next(cut_short)]
        assert facts(filler.answers(queries, make_options(), resume=True)) == facts(answers)  # beside the first
        cut_short.close()
        (journal,) = (Cache(EXACT.home).home / "runs").glob("*/answers.jsonl")
        with journal.open("ab") as file:
            file.write(b'{"query": {"id": "ho')
        list(filler.answers(queries, make_options(max_docs=1), resume=True))
        assert "Resuming" not in caplog.text
        resumed = list(filler.answers(queries, make_options(), resume=True))
    assert "finished 2 of 4" in caplog.text
    assert (resumed[:2], facts(resumed), journal.exists()) == (first, facts(answers), False)


def test_every_exported_name_loads():
    assert all(getattr(client, name).__name__ == name for name in dir(client))
    assert not hasattr(client, "nothing")


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text().partition("## A cluster")[0]
    (tmp_path / "stories").symlink_to(Path(client.__file__).parent / "stories")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert "1961-03-04" in capsys.readouterr().out
    assert "Ines Varga" in (tmp_path / "report.html").read_text()


def test_dataframes_give_what_objects_do(answers, queries, stories):
    names = pandas.DataFrame({"id": query.id, "name": query.name, "type": query.type} for query in queries)
    texts = pandas.DataFrame({"ID": story.id, "Text": story.text, "date": story.date} for story in stories)
    texts["date"] = pandas.to_datetime(texts["date"])
    assert facts(fill(names, texts=texts, settings=EXACT)) == facts(answers)


def test_texts_that_share_an_id_or_lack_a_text_are_named(caplog):
    with SlotFiller(texts=[{"id": 1, "text": "A."}, Document("1", "B."), {"story": "C."}]) as filler:
        assert filler.document("1").text == "B."
    assert "share an id" in caplog.text and "text 3: has no 'text'" in caplog.text


def test_an_untrained_slot_for_organisations_is_refused_and_not_put_down_to_a_document(story_index):
    with pytest.raises(SlotfillError, match="org:ships has no question"):
        fill(["Norvik Marine"], type="org", index=story_index, schema=[Slot("org:ships", True)], slots="org:ships")
