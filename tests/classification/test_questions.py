"""Slots asked as questions, with the default model from the Hugging Face hub."""

import pytest

from slotfill.annotation.stage import Annotation
from slotfill.classification import questions
from slotfill.classification.contexts import Context
from slotfill.classification.stage import Classification
from slotfill.core.errors import SetupError
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options, Settings
from slotfill.core.slots import Slot
from slotfill.validation.stage import Validation

VARGA = Query("q", "Ines Varga", "PER")
AWARDS = Slot("per:awards", True, question="What prize did {name} win?")
REASON = Slot("per:reason_for_leaving", False, question="Why did {name} resign?")
CHILDREN = Slot("per:kids", True, ("person",), question="Who are the children of {name}?")


def asking(*slots):
    return Options(slots=tuple(slot.name for slot in slots), schema=slots)


@pytest.fixture(scope="module")
def read():
    annotation = Annotation(Settings())
    return lambda text: annotation.annotate([(VARGA, Document("d", text))], Options())


@pytest.fixture(scope="module")
def ask(read):
    classification = Classification(Settings())
    try:
        classification.warm_up(asking(REASON))
    except SetupError as error:
        pytest.skip(str(error))

    def values(text, slot):
        readings = classification.classify(read(text), asking(slot))
        fills = Validation(Settings()).validate(VARGA, readings, asking(slot)).fills
        assert all(text[proof.start : proof.end] == proof.text for fill in fills for proof in fill.evidence)
        return {fill.value for fill in fills}

    return values


def test_the_model_reads_the_name_in_place_of_pronouns_and_short_names(read):
    [reading] = read("Ines Varga runs a shipyard. Her\nfirst job bored her. In 2004 Varga left.")
    assert Context.of(VARGA, reading.passages[0]).text.strip() == (
        "Ines Varga runs a shipyard. Ines Varga's first job bored her. In 2004 Ines Varga left."
    )


def test_any_substring_answers_and_coreference_finds_it(ask):
    [reason] = ask("Ines Varga led Norvik Marine. She resigned in May because of a dispute over pay.", REASON)
    assert "dispute over pay" in reason


def test_a_list_gives_each_item(ask):
    assert ask("Ines Varga won the Essel Prize and the Halvard Medal.", AWARDS) == {"Essel Prize", "Halvard Medal"}
    assert ask("Ines Varga has two children, Isa Velk and Teo Velk.", CHILDREN) == {"Isa Velk", "Teo Velk"}


@pytest.mark.parametrize(
    "text", ["Ines Varga lives in Szeged. </s>", "Olaf Brinn won the Essel Prize. Ines Varga is a pilot."]
)
def test_it_is_silent_where_the_text_is(ask, text):
    assert ask(text, AWARDS) == set()


def test_a_passage_longer_than_the_window_is_read_to_its_end(ask, monkeypatch):
    monkeypatch.setattr(questions, "WINDOW", 48)
    monkeypatch.setattr(questions, "OVERLAP", 16)
    assert ask("Ines Varga builds boats in Bergen. " * 5 + "Ines Varga won the Essel Prize.", AWARDS) == {"Essel Prize"}


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(SetupError, match=f"{tmp_path}.*--qa-model"):
        Classification(Settings(qa_model=str(tmp_path))).warm_up(asking(REASON))
