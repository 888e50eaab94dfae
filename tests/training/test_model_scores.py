import json
from typing import ClassVar

import msgspec

from slotfill.client.cli import main
from slotfill.core.passages import Candidate
from slotfill.core.settings import Options, Settings
from slotfill.training.records import Entity, Label, Record
from slotfill.training.scoring.counts import Counts
from slotfill.training.scoring.models import score_model

TEXT = "Ann Roe, a harbour pilot and cook, was born in Tarnwick on 4 March 1961."


class Fixed:
    """Says the same of the one sentence, so that the counts can be worked out by hand."""

    requires: ClassVar = ()

    def __init__(self, settings):
        pass

    def classify(self, passages):
        spans = [("per:title", 5, 6), ("per:title", 7, 8), ("per:city_of_birth", 12, 13), ("per:date_of_birth", 14, 17)]
        return [[Candidate(slot, 0, first, stop, 0.9) for slot, first, stop in spans] for _ in passages]


def label(slot, words, **details):
    return Label(slot, TEXT.index(words), TEXT.index(words) + len(words), **details)


def record(covers, *labels):
    return Record("r", TEXT, (Entity("Ann Roe", "PER", fills=labels),), covers)


def scored(covers, *labels):
    return score_model([record(covers, *labels)], Settings(), Options(classifier=f"{__name__}:Fixed"))


def test_a_partial_span_earns_tokens_but_no_fill():
    score = scored(("per:title",), label("per:title", "harbour pilot"), label("per:title", "cook"))
    assert (score.tokens, score.fills) == ({"per:title": Counts(2, 2, 3)}, {"per:title": Counts(1, 2, 2)})
    assert {fill.value: right for fill, right in score.verdicts} == {"pilot": False, "cook": True}


def test_a_doubtful_label_counts_neither_way():
    score = scored(("per:title",), label("per:title", "pilot"), label("per:title", "cook", optional=True))
    assert score.tokens["per:title"] == score.fills["per:title"] == Counts(1, 1, 1)


def test_a_coarse_place_takes_any_level_and_a_date_its_normal_form():
    labels = label("per:place_of_birth", "Tarnwick"), label("per:date_of_birth", "4 March 1961")
    score = scored(("per:place_of_birth", "per:date_of_birth"), *labels)
    assert score.fills == {"per:place_of_birth": Counts(1, 1, 1), "per:date_of_birth": Counts(1, 1, 1)}


def test_the_command_scores_the_shipped_model(tmp_path, capsys):
    file = tmp_path / "records.jsonl"
    file.write_bytes(msgspec.json.encode(record(("per:date_of_birth",), label("per:date_of_birth", "4 March 1961"))))
    assert main(["evaluate", "--records", str(file), "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert (figures["f1"], figures["tokens"]["answers"]) == (1, 3)
    assert main(["evaluate", "--records", str(file), "--slots", "per:age"]) == 2
