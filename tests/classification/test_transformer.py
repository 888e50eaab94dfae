"""The shipped models on invented sentences, through annotation, classification and validation."""

import pytest

from slotfill.annotation.stage import Annotation
from slotfill.classification.registry import classifier_class, needs_of
from slotfill.classification.stage import Classification
from slotfill.core.errors import InputError
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options, Settings
from slotfill.validation.stage import Validation

SETTINGS = Settings(precision="float32")
ANNOTATION, CLASSIFICATION, VALIDATION = Annotation(SETTINGS), Classification(SETTINGS), Validation(SETTINGS)
VARGA, NORVIK = Query("v", "Ines Varga", "PER"), Query("n", "Norvik Marine", "ORG")


def facts(query, text, slot):
    document = Document("d", text, "2021-01-07")
    readings = CLASSIFICATION.classify(ANNOTATION.annotate([(query, document)], Options()), Options())
    fills = VALIDATION.validate(query, readings, Options()).fills
    assert all(text[e.start : e.end] == e.text for fill in fills for e in fill.evidence)
    return sorted(fill.value for fill in fills if fill.slot.endswith(f":{slot}"))


@pytest.mark.parametrize(
    "query, text, slot, values",
    [
        (VARGA, "Ines Varga died of heart failure on Tuesday.", "cause_of_death", ["heart failure"]),
        (VARGA, "Ines Varga died of heart failure on Tuesday.", "date_of_death", ["2021-01-05"]),
        (VARGA, "Ines Varga has three sons, Pal, Imre and Gabor.", "children", ["Gabor", "Imre", "Pal"]),
        (VARGA, "Ines Varga is the daughter of Laszlo Varga.", "children", []),
        (VARGA, "Ines Varga is the daughter of Laszlo Varga.", "parents", ["Laszlo Varga"]),
        (VARGA, "Ines Varga is a judge. Her brother, Pal Varga, was charged with arson.", "charges", []),
        (VARGA, "Tomas Berg cooked. Rain fell. Wind blew. Ines Varga married Berg.", "spouse", ["Tomas Berg"]),
        (NORVIK, "Norvik Marine grew. The company is based in Bergen.", "city_of_headquarters", ["Bergen"]),
        (NORVIK, "Norvik Marine, a subsidiary of Dahl Holdings, grew.", "parents", ["Dahl Holdings"]),
    ],
)
def test_plain_facts(query, text, slot, values):
    assert facts(query, text, slot) == values


def test_a_fact_deep_in_a_long_document():
    text = "Ines Varga smiled at the crowd again. " * 300 + "Ines Varga was born in Szeged."
    assert facts(VARGA, text, "city_of_birth") == ["Szeged"]


@pytest.mark.parametrize("name", ["transformer", "cnn", "logreg"])
def test_the_registry_knows_what_each_classifier_needs(name):
    assert set(needs_of(name)) == set(classifier_class(name).requires)


@pytest.mark.parametrize("name, message", [("svm", "Choose from"), ("nowhere:Svm", "loaded"), ("json:loads", "not a")])
def test_an_unknown_classifier_is_named(name, message):
    with pytest.raises(InputError, match=message):
        classifier_class(name)
