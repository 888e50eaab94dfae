import json
import random
import tarfile

import numpy as np
import pytest
from safetensors.torch import load_file

from slotfill.classification.convolution import Convolution
from slotfill.client import fill
from slotfill.client.cli import main
from slotfill.core.errors import InputError
from slotfill.core.settings import Settings
from slotfill.core.slots import Slot
from slotfill.training import syntax
from slotfill.training.gum import read_gum
from slotfill.training.vectors import make_vectors, read_vectors, write_vectors

NUMBERS = " ".join(["0.5"] * 50)
INSTRUMENTS = ["cello", "oboe", "harp", "viola", "flute", "organ"]
TREE = "(ROOT (S (NP-SBJ (NNP Roe) (POS 's)) (VP (VBD fell) (PRN (-LRB- -LRB-) (RB again) (-RRB- -RRB-)))))\n"


@pytest.fixture
def records(tmp_path):
    """People who play one instrument and sold another, for a slot that TAC lacks."""
    chance, path = random.Random(0), tmp_path / "records.jsonl"
    with path.open("w") as file:
        for number in range(40):
            name, (played, sold) = chance.choice(["Ann Roe", "Tomas Holt"]), chance.sample(INSTRUMENTS, 2)
            text = f"{name} plays the {played} and sold a {sold}."
            label = {"slot": "per:instrument", "start": text.index(played), "end": text.index(" and")}
            entity = {"name": name, "type": "PER", "fills": [label]}
            print(json.dumps({"id": number, "text": text, "covers": [label["slot"]], "entities": [entity]}), file=file)
    return path


@pytest.fixture
def vectors(tmp_path):
    words, chance = [*INSTRUMENTS, "plays", "sold", "the", "a"], np.random.default_rng(0)
    path = tmp_path / "glove.txt"
    path.write_text("".join(f"{word} {' '.join(map(str, chance.normal(size=50)))}\n" for word in words))
    return path


def train(*arguments):
    return main(["train", *map(str, arguments), "--threads", "1"])


@pytest.mark.parametrize("classifier, flags", [("logreg", []), ("cnn", []), ("cnn", ["--no-trees"])])
def test_a_trained_classifier_fills_a_new_slot(tmp_path, records, vectors, classifier, flags):
    options = ["--vectors", vectors, "--epochs", 40, *flags] if classifier == "cnn" else []
    assert train(records, "--classifier", classifier, "--out", tmp_path / "model", *options) == 0
    (answer,) = fill(
        ["Ines Varga"],
        type="person",
        texts=["Ines Varga plays the harp and sold a cello."],
        settings=Settings(model=tmp_path / "model"),
        classifier=classifier,
        schema=[Slot("per:instrument", many=True)],
    )
    assert [(fact.slot, fact.value) for fact in answer.fills] == [("per:instrument", "harp")]


def test_the_cnn_keeps_the_shipped_vectors_and_a_seed_repeats_it(tmp_path, records):
    for folder in "ab":
        assert train(records, "--classifier", "cnn", "--out", tmp_path / folder, "--epochs", 1) == 0
    one, other = (load_file(tmp_path / folder / "cnn.safetensors") for folder in "ab")
    assert len(one["words.weight"]) > 50_000
    assert all(one[name].equal(other[name]) for name in one)


def test_options_that_cannot_work_are_refused(tmp_path, records, vectors, capsys):
    assert train(records, "--classifier", "logreg", "--vectors", vectors, "--out", tmp_path) == 2
    assert "go with --classifier cnn" in capsys.readouterr().err
    records.write_text('{"id": 1, "text": "Ann Roe left.", "entities": [{"name": "Ann Roe", "type": "PER"}]}')
    assert train(records, "--classifier", "logreg", "--out", tmp_path) == 2
    assert "no fill" in capsys.readouterr().err


@pytest.mark.parametrize(
    "content",
    [
        f"cat {NUMBERS}\n1961 {NUMBERS}\n",
        f"2 50\ncat {NUMBERS} \n1961 {NUMBERS} \n",
        f"\ufeffCat\t{NUMBERS}\r\n\r\n1961  {NUMBERS}",
    ],
    ids=["glove", "word2vec", "windows"],
)
def test_vector_files_as_they_are_saved(tmp_path, content):
    (tmp_path / "vectors.txt").write_bytes(content.encode())
    found = read_vectors(tmp_path / "vectors.txt")
    assert found.words == ["cat", "1961"]
    assert np.array_equal(found.vectors, np.full((2, 50), 0.5))


def test_senna_keeps_its_words_apart(tmp_path):
    path, words = tmp_path / "embeddings" / "embeddings.txt", tmp_path / "hash" / "words.lst"
    for folder in path.parent, words.parent:
        folder.mkdir()
    path.write_text(f"{NUMBERS}\n{NUMBERS}\n{NUMBERS.replace('5', '25')}\n")
    with pytest.raises(InputError, match="no words.lst"):
        read_vectors(path)
    words.write_text("0\nUNKNOWN\nunknown\n")
    found = read_vectors(path)
    assert dict(zip(found.words, found.vectors[:, 0])) == {"0": 0.5, "unknown": 0.25}
    words.write_text("a\nb\nc\nd\n")
    with pytest.raises(InputError, match="3 vectors for the 4 words"):
        read_vectors(path)


@pytest.mark.parametrize("spelling", ["1961", "0000", "0"])
def test_a_year_finds_its_vector_in_each_convention(spelling):
    assert Convolution({}, ["cat", spelling]).row_of("1961") == 1


@pytest.mark.parametrize("line", ["dog 0.5 0.5", f"dog {NUMBERS} 1", f"dog nan{NUMBERS[3:]}", f"dog x{NUMBERS}"])
def test_a_malformed_vector_is_placed(tmp_path, line):
    (tmp_path / "vectors.txt").write_text(f"cat {NUMBERS}\n\n{line}\n")
    with pytest.raises(InputError, match="vectors.txt, line 3: expected a word and 50"):
        read_vectors(tmp_path / "vectors.txt")


def test_made_vectors_put_words_of_a_kind_together(tmp_path):
    chance = random.Random(0)
    kinds = [[first + second for second in "abcdefghijklmnopqrst"] for first in "xyz"]
    texts = [" ".join(map(chance.choice, kinds)) + " ." for _ in range(2000)]
    write_vectors(make_vectors(texts), tmp_path / "vectors.txt")
    made = read_vectors(tmp_path / "vectors.txt")
    nearest = np.argsort(-made.vectors @ made.vectors[made.words.index("ya")])[:20]
    assert {made.words[row] for row in nearest} == set(kinds[1])


@pytest.fixture
def gum(tmp_path):
    files = {"splits.md": "# Splits\n## dev\n * GUM_b\n## train\n * GUM_a\n * GUM_absent\n"}
    for name, count in ("a", 3), ("b", 1):
        files[f"const/GUM_{name}.ptb"] = TREE * count
        files[f"dep/GUM_{name}.conllu"] = "# text = Roe's fell (again)\n\n" * count
    for name, text in files.items():
        (tmp_path / "gum" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "gum" / name).write_text(text)
    return tmp_path / "gum"


def test_gum_reads_alike_from_its_folder_and_its_archive(tmp_path, gum):
    with tarfile.open(tmp_path / "gum.tar.gz", "w:gz") as archive:
        archive.add(gum, "gum")
    treebank = read_gum(gum, "train")
    assert treebank == read_gum(tmp_path / "gum.tar.gz", "train")
    assert [parsed.sentence.text for parsed in treebank] == ["Roe's fell (again)"] * 3
    assert {"NP", "-LRB-"} <= set(treebank[0].tree.labels)


def test_a_broken_treebank_is_placed(gum):
    (gum / "const" / "GUM_a.ptb").write_text(TREE + TREE[:-3])
    with pytest.raises(InputError, match="const/GUM_a.ptb, line 2: malformed tree"):
        read_gum(gum, "train")
    with pytest.raises(InputError, match="not a folder or a whole tar archive"):
        read_gum(gum / "splits.md", "train")


def test_the_parser_learns_a_treebank(tmp_path, gum, monkeypatch):
    monkeypatch.setattr(syntax, "LAYERS", 1)
    monkeypatch.setattr(syntax, "load_pretrained", lambda encoder: None)  # which would download
    assert train(gum, "--what", "syntax", "--out", tmp_path / "model", "--epochs", 15) == 0
    scores = syntax.score_syntax(read_gum(gum, "dev"), Settings(model=tmp_path / "model"))
    assert (scores.words, scores.tagging, scores.f1) == (6, 1, 1)
