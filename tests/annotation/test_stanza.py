"""The adapter, on Stanza's real pipeline with toy models that know only the toy stories."""

import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stanza_toys import make_models

from slotfill.annotation import stanza_chains
from slotfill.annotation.segments import tokenise
from slotfill.annotation.stage import Annotation
from slotfill.client.cli import main
from slotfill.core.errors import SetupError
from slotfill.core.passages import Name
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options, Settings
from slotfill.core.trees import read_trees

STORY = "Neda Marrow was born in Szeged. She runs Harl & Finch. It makes boats."
MARROW, HARL = Query("q", "Neda Marrow", "PER"), Query("q", "Harl & Finch", "ORG")
OPTIONS = Options(annotator="stanza", needs=("tags", "trees"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stanza")
    make_models(folder, tmp_path_factory.mktemp("training"))
    return folder


@pytest.fixture(scope="module")
def read(folder):
    annotation = Annotation(Settings(stanza_dir=folder))
    return lambda *pairs: annotation.annotate(pairs, OPTIONS)


def mentions(reading):
    return [(p.sentences[m.sentence].quote(m.first, m.stop), m.kind) for p in reading.passages for m in p.mentions]


def check_sentences(reading, text):
    for sentence in (sentence for passage in reading.passages for sentence in passage.sentences):
        assert text[sentence.start :].startswith(sentence.text) and sentence.ends[-1] == len(sentence.text)
        [tree] = read_trees(sentence.tree, "Stanza")
        assert len(tree.words) == len(sentence.tags) == len(sentence.words) and all(sentence.words)


def test_every_layer_comes_from_stanza(read):
    [reading] = read((MARROW, Document("d", STORY)))
    first = reading.passages[0].sentences[0]
    assert first.words == ("Neda", "Marrow", "was", "born", "in", "Szeged", ".")
    assert first.names == (Name(0, 2, "PER"), Name(5, 6, "LOC"))
    assert first.tags == ("NNP", "NNP", "VBD", "VBN", "IN", "NNP", ".")
    assert first.tree.startswith("(ROOT (S (NP (NNP Neda) (NNP Marrow)) (VP")


def test_each_document_of_a_batch_gets_its_coreference(read):
    person, firm = read((MARROW, Document("a", STORY)), (HARL, Document("b", STORY)))
    assert mentions(person) == [("Neda Marrow", "name"), ("She", "pronoun")]
    assert mentions(firm) == [("Harl & Finch", "name"), ("It", "pronoun")]


def test_offsets_point_into_raw_markup(read):
    raw = f'<DOC id="d">\r\n<P>{STORY.replace("&", "&amp;")}</P></DOC>'
    [reading] = read((HARL, Document("d", raw, markup=True)))
    assert mentions(reading) == [("Harl &amp; Finch", "name"), ("It", "pronoun")]
    assert "&" in reading.passages[0].sentences[1].words
    check_sentences(reading, raw)


@pytest.mark.parametrize("text", ["", " \n\ufeff", "<P></P>", "Boats."])
def test_a_document_without_the_name_gives_nothing(read, text):
    assert not read((MARROW, Document("d", text, markup=True)))[0].named


@pytest.mark.parametrize("filler", ["boats " * 1100, "-_" * 700, "[SEP] \u0301 (", "x" * 3000])
def test_what_would_hang_or_crash_coreference_is_read(read, filler):
    text = f"{STORY} Neda Marrow {filler}"
    [reading] = read((MARROW, Document("d", text)))
    assert mentions(reading)[0] == ("Neda Marrow", "name")
    check_sentences(reading, text)


@settings(max_examples=10)
@given(st.text(st.sampled_from("aé😀&;<>()'. \t\r\n\0\x1c\x85\xa0\u00ad\u2028\u200b"), max_size=30), st.booleans())
def test_any_text_keeps_its_offsets(read, noise, markup):
    text = f"{noise}\n\n{STORY}\n\n{noise}"
    [reading] = read((MARROW, Document("d", text, markup=markup)))
    assert reading.passages or markup  # where the noise may make one tag of it all
    check_sentences(reading, text)


def test_a_chain_goes_on_into_the_next_window(read, monkeypatch):
    monkeypatch.setattr(stanza_chains, "WINDOW", 10)
    assert ("She", "pronoun") in mentions(read((MARROW, Document("d", STORY)))[0])


@pytest.mark.parametrize(
    "phrase, head",
    [
        ("the pilot Roe , 54", "Roe"),
        ("Roe 's", "Roe"),
        ("Roe 's son", None),
        ("a friend of Roe", None),
        ("her", "her"),
        ("her husband", None),
        ("the company that makes boats", "the company"),
    ],
)
def test_a_phrase_is_cut_down_to_its_head(phrase, head):
    sentence = tokenise(phrase)
    sentence = replace(
        sentence, names=tuple(Name(at, at + 1, "PER") for at, w in enumerate(sentence.words) if w == "Roe")
    )
    mention = stanza_chains.mention_of(sentence, 0, 0, len(sentence.words))
    assert (mention and sentence.quote(mention.first, mention.stop)) == head


def test_a_run_fills_slots(folder, tmp_path, capsys):
    (tmp_path / "story.txt").write_text(STORY)
    command = ["run", "--corpus", str(tmp_path), "--person", "Neda Marrow", "--annotator", "stanza"]
    assert main([*command, "--stanza-dir", str(folder), "--format", "jsonl"]) == 0
    assert "Szeged" in [json.loads(line)["value"] for line in capsys.readouterr().out.splitlines()]


def test_models_are_fetched_once_and_a_failure_says_what_to_do(folder, tmp_path, monkeypatch):
    fetched, served = [], []

    def download(url, path, *_):
        if not served:
            raise ConnectionError("no route")
        fetched.append("resources.json" if url.endswith(".json") else "en/" + "/".join(url.split("/")[-2:]))
        shutil.copy(folder / fetched[-1], path)

    monkeypatch.setattr("stanza.resources.common.download_file", download)
    monkeypatch.setattr("stanza.resources.common.DEFAULT_MODEL_DIR", str(tmp_path))
    with pytest.raises(SetupError, match="cannot be downloaded: no route.*--stanza-dir"):
        Annotation(Settings()).warm_up(OPTIONS)
    served.append(folder)
    with pytest.raises(SetupError, match="cannot be loaded from"):
        Annotation(Settings(stanza_dir=tmp_path)).warm_up(OPTIONS)
    assert not fetched
    for _ in range(2):
        Annotation(Settings()).warm_up(OPTIONS)
    assert len(fetched) == len(set(fetched)) == 7
