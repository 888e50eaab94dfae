"""A slot added to the shipped classifier from the few dozen records of examples/awards."""

import json
from pathlib import Path

from slotfill.client.cli import main

AWARDS = Path(__file__).parents[2] / "examples" / "awards"


def test_training_adds_a_slot_and_keeps_the_others(tmp_path, capsys, corpus_file):
    # As a user who leaves `covers` out would write them.
    records = (AWARDS / "train.jsonl").read_text().replace('"covers": ["per:awards"], ', "")
    (tmp_path / "train.jsonl").write_text(records)
    assert main(["train", str(tmp_path / "train.jsonl"), "--out", str(tmp_path / "model")]) == 0
    model = ["--model", str(tmp_path / "model"), "--schema", str(AWARDS / "trained.yaml")]
    assert main(["evaluate", "--records", str(AWARDS / "test.jsonl"), "--json", *model]) == 0
    assert json.loads(capsys.readouterr().out)["f1"] > 0.6
    assert main(["run", "--corpus", str(corpus_file), "--person", "Ines Varga", "--format", "jsonl", *model]) == 0
    fills = {(row["slot"], row["value"]) for row in map(json.loads, capsys.readouterr().out.splitlines())}
    assert {("per:city_of_birth", "Szeged"), ("per:spouse", "Tomas Lindqvist"), ("per:age", "58")} <= fills


def test_a_slot_without_an_entity_type_is_refused(tmp_path, capsys):
    (tmp_path / "train.jsonl").write_text((AWARDS / "train.jsonl").read_text().replace("per:awards", "awards"))
    assert main(["train", str(tmp_path / "train.jsonl"), "--out", str(tmp_path / "model")]) == 2
    assert "'awards'" in capsys.readouterr().err
