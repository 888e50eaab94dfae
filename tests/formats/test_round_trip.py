"""Each format through the whole pipeline, with the shipped models."""

import csv
import html
import json

import pytest
import samples
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from slotfill.client import SlotFiller, fill
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options
from slotfill.formats.corpus import read_corpus
from slotfill.formats.results import FORMATS, write_results

STORY = [
    "Shipbuilder names a new chief",
    "Inés Varga, 58, is the chief executive of Harl & Finch, a shipbuilder that is based in Bergen. She was born in "
    "Szeged, Hungary, on 4 March 1961 and studied at Delft University of Technology.",
    "Harl & Finch was founded in 1952 by Sigrid Dahl. Varga is married to Tomas Lindqvist.",
]
NAMES = [{"id": "a", "name": "Inés Varga", "type": "PER"}, {"id": "b", "name": "Harl & Finch", "type": "ORG"}]


def facts(answers):
    return {(answer.query.id, fill.slot, fill.value) for answer in answers for fill in answer.fills}


@pytest.fixture(scope="module")
def expected():
    found = facts(fill(NAMES, texts=["\n\n".join(STORY)]))
    assert {("a", "per:date_of_birth", "1961-03-04"), ("b", "org:date_founded", "1952-XX-XX")} <= found
    return found


@pytest.mark.parametrize("name", samples.STORY_FILES)
def test_a_story_gives_the_same_fills_in_each_format(tmp_path, expected, name):
    assert facts(fill(NAMES, corpus=samples.story_file(tmp_path, name, STORY))) == expected


@pytest.mark.parametrize("name", samples.NAMES)
def test_names_give_the_same_fills_in_each_format(tmp_path, expected, name):
    (tmp_path / name).write_bytes(samples.NAMES[name](NAMES))
    assert facts(fill(tmp_path / name, texts=["\n\n".join(STORY)])) == expected


@pytest.mark.parametrize("width", [40, 55, 72, 80, 100])
def test_hard_wrapping_changes_no_fill(expected, width):
    assert facts(fill(NAMES, texts=["\n\n".join(samples.wrapped(STORY, width))])) == expected


def test_wrapping_at_a_hyphen_changes_no_fill():
    story = "Inés Varga, the vice-president of Norvik Marine, is married to Jean-Luc Reyl."
    found = facts(fill(NAMES, texts=[story.replace("Jean-", "Jean-\r\n")]))
    assert found == facts(fill(NAMES, texts=[story]))
    assert ("a", "per:spouse", "Jean-Luc Reyl") in found


def written(answers, format, folder):
    write_results(answers, format, folder / f"out.{format}", Options())
    return (folder / f"out.{format}").read_bytes().decode("utf-8-sig")


def filler_spans(run, year):
    """Each line's document, start, exclusive end and value."""
    for line in (line.split("\t") for line in run.splitlines() if not line.endswith("\tNIL")):
        doc, span = line[5].rsplit(":", 1) if year == 2014 else (line[3], line[5].split(",")[0])
        start, end = line[5:7] if year == 2012 else span.split("-")
        yield doc, int(start), int(end) + 1, line[4]


NOISE = st.lists(
    st.sampled_from(["é", "e\u0301", "😀", "👩‍🔬", "&amp;", "&", "<b>", "\r\n", "\t", " ", "ß", "語"]), max_size=8
)


@settings(max_examples=4, phases=[Phase.generate])
@given(NOISE.map("".join), st.sampled_from(["Pécs", "São Paulo", "Malmö"]), st.sampled_from([" ", "\r\n"]))
def test_offsets_cut_the_evidence_out_of_the_document(tmp_path_factory, noise, city, space):
    corpus, output = tmp_path_factory.mktemp("corpus"), tmp_path_factory.mktemp("output")
    people = [f"Inés {surname}" for surname in (f"Var{a}{b}" for a in "gdkt" for b in "aeiou")]
    for number, (name, person) in enumerate(zip(samples.STORY_FILES, people)):
        story = [
            f"😀 R&D {noise}.",
            f"{person} was born in{space}{city} on 4{space}March 1961. She works for Harl & Finch.",
        ]
        path = samples.story_file(corpus, name, story)
        if name in samples.MANY_STORIES:  # each with an id of its own
            path.write_bytes(samples.MANY_STORIES[name]([["Nothing."]] * number + [story]))
    texts = {document.id: document for document in read_corpus([corpus]) if "Inés" in document.text}
    with SlotFiller(texts=list(texts.values())) as filler:
        answers = filler.fill(people[: len(samples.STORY_FILES)], type="person")
    assert all(answer.fills for answer in answers)
    evidence = [e for line in written(answers, "jsonl", output).splitlines() for e in json.loads(line)["evidence"]]
    for e in [*evidence, *csv.DictReader(written(answers, "csv", output).splitlines(keepends=True))]:
        assert texts[e["doc"]].text[int(e["start"]) : int(e["end"])] == e["text"]
    for year in (2012, 2013, 2014):
        for doc, start, end, value in filler_spans(written(answers, f"tac{year}", output), year):
            words = " ".join(html.unescape(texts[doc].text[start:end]).split())
            assert words == value or (value.startswith("1961-") and words.endswith("March 1961"))


@pytest.mark.parametrize(
    "name", ["=1+1 Labs", '"Quoted" Labs', "<script>Labs</script>", "Tab\tLabs", "Labs AND (x:y)~2*"]
)
def test_an_odd_name_is_plain_text_everywhere(tmp_path, name):
    (answer,) = fill([name], type="org", texts={"d\t1": f"{name} was founded in 1952 by Sigrid Dahl."})
    clean = " ".join(name.split())
    assert answer.fills
    out = {format: written([answer], format, tmp_path) for format in FORMATS}
    assert out["table"].startswith(clean)
    assert {json.loads(line)["name"] for line in out["jsonl"].splitlines()} == {clean}
    assert {row["name"] for row in csv.DictReader(out["csv"].splitlines())} == {clean.replace("=", "'=")}
    assert out["html"].count("<script") == 2
    for format, width in {"tac2012": 10, "tac2013": 9, "tac2014": 7}.items():
        assert {line.count("\t") + 1 for line in out[format].splitlines()} == {4, width}


def test_a_querys_offset_picks_one_of_two_bearers_in_its_document():
    text = "Neda Marrow was born on 4 March 1961.\n\nOtto Marrow was born on 9 June 1930."
    queries = [Query(n, "Marrow", "PER", docid="d", offset=text.index(f"{n} Marrow") + 5) for n in ("Neda", "Otto")]
    answers = fill(queries, texts=[Document("d", text)], slots=["per:date_of_birth"])
    assert [[f.value for f in answer.fills] for answer in answers] == [["1961-03-04"], ["1930-06-09"]]
