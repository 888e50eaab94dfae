"""Validation on readings built by hand: `[words|slot|score]` marks a candidate, and the query is Ines Varga."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotfill.annotation.segments import tokenise
from slotfill.core.names import name_words
from slotfill.core.passages import Candidate, Mention, Name, Passage, Quote, Reading
from slotfill.core.records import Query
from slotfill.core.settings import Options, Settings
from slotfill.core.slots import SLOTS
from slotfill.validation.merging import same_value
from slotfill.validation.stage import Validation

VARGA = Query("q", "Ines Varga", "PER")
MARK = re.compile(r"\[(.+?)\|(\w+)\|([\d.]+)\]")


def reading(marked, doc="d", date=None, **annotations):
    sentence = replace(tokenise(MARK.sub(r"\1", marked)), **annotations)
    candidates = []
    for mark in MARK.finditer(marked):
        start = len(MARK.sub(r"\1", marked[: mark.start()]))
        candidates.append(Candidate(f"per:{mark[2]}", 0, *sentence.tokens(start, start + len(mark[1])), float(mark[3])))
    passage = Passage((sentence,), (Mention(0, 0, 1, "name"),), tuple(candidates))
    return Reading(VARGA, doc, date, named=True, passages=(passage,), keywords=name_words(sentence.text)[1:])


def profile(*readings, query=VARGA, **options):
    """The made-up classifier's scores stand as they are."""
    return Validation(Settings()).validate(query, readings, Options(classifier="by-hand", **options))


def values(*readings, **options):
    return [(fill.slot[4:], fill.value) for fill in profile(*readings, **options).fills]


@pytest.mark.parametrize(
    "marked, expected",
    [
        ("Varga was born on 4 [March|date_of_birth|.9] 1961.", [("date_of_birth", "1961-03-04")]),
        ("Varga was born [early|date_of_birth|.9].", []),
        ("Varga is [58-year-old|age|.9].", [("age", "58")]),
        ("Varga is [sixty|age|.9]-two.", [("age", "sixty-two")]),
        ("Varga is [1961|age|.9].", []),
        ("Varga is [the former chief executive of|title|.9] it.", [("title", "chief executive")]),
        ("Varga wed [Dr. Tomas Berg's|spouse|.9] son.", [("spouse", "Tomas Berg")]),
        ("Varga wed [her neighbour|spouse|.9].", []),
        ("[Varga|spouse|.9] married twice.", []),
        ("[Her|spouse|.9] wedding pleased Varga.", []),
        ("Varga was born in [Hungary|city_of_birth|.9].", [("country_of_birth", "Hungary")]),
        ("Varga was born in [Cole County|city_of_birth|.9].", []),
        ("Varga, [Ines|alternate_names|.9], [Nessa Berg|alternate_names|.9]", [("alternate_names", "Nessa Berg")]),
        ("Varga has [Ada Berg|children|.9] and [Ada Berg|parents|.7].", [("children", "Ada Berg")]),
        ("Varga has [Ada|children|.95], or [Ada Berg|children|.9].", [("children", "Ada Berg")]),
        ("Varga is a [pilot|title|.1].", []),
        ("Varga is [6|age|.9] months old.", []),
        ("Varga is [one hundred|age|.9] and two.", [("age", "one hundred and two")]),
        ("Varga admitted a [break-in|charges|.9].", [("charges", "break-in")]),
        ("Varga was born in The [Hague|city_of_birth|.9].", [("city_of_birth", "The Hague")]),
        (
            "Varga has [Julia Holt|children|.9] and [Julianne Holt|children|.8].",
            [("children", "Julia Holt"), ("children", "Julianne Holt")],
        ),
    ],
)
def test_types_and_boundaries(marked, expected):
    assert values(reading(marked)) == expected


def test_the_opening_of_a_full_name_is_proved_by_all_of_it():
    full = "University of Ohio, Elmford"
    short = reading("Varga left [University of Ohio|schools_attended|.9], Elmford.")
    sentence = short.passages[0].sentences[0].text
    quote = Quote(value=full, start=11, end=11 + len(full), sentence=sentence, sentence_start=0)
    (fill,) = profile(replace(short, fullest={"University of Ohio": quote})).fills
    assert (fill.value, [evidence.text for evidence in fill.evidence]) == (full, [full])


def test_one_value_for_a_one_value_slot_with_its_rivals():
    (fill,) = profile(reading("Varga was born in [Szeged|city_of_birth|.9] or [Pecs|city_of_birth|.8].")).fills
    assert (fill.value, [rival.value for rival in fill.rivals]) == ("Szeged", ["Pecs"])


def test_a_town_with_a_countrys_name_is_a_city_before_its_state():
    born = reading("Varga: [Lebanon|country_of_birth|.9], Ohio.", names=(Name(2, 3, "LOC"), Name(4, 5, "LOC")))
    assert values(born) == [("city_of_birth", "Lebanon")]


def test_a_list_of_states_holds_no_city():
    names = tuple(Name(at, at + 1, "LOC") for at in (2, 4, 6))
    lived = reading("Varga: [Texas|cities_of_residence|.9], Ohio or Utah.", names=names)
    assert values(lived) == [("statesorprovinces_of_residence", "Texas")]


def test_the_state_of_a_city_that_lost_goes_with_it():
    doubted = reading("Varga: [Houston|city_of_birth|.6], [Texas|stateorprovince_of_birth|.9].", "a")
    sure = reading("Varga: [Bergen|city_of_birth|.95], [Norway|country_of_birth|.9].", "b")
    assert values(doubted, sure) == [("city_of_birth", "Bergen"), ("country_of_birth", "Norway")]


@pytest.mark.parametrize(
    "slot, one, other, same",
    [
        ("org:number_of_employees_members", "1.2 million", "12 million", False),
        ("org:number_of_employees_members", "1,200", "1200", True),
        ("org:website", "https://www.norvik.example/", "norvik.example", True),
        ("org:members", "Sudan", "South Sudan", False),
    ],
)
def test_which_values_are_one(slot, one, other, same):
    assert same_value(SLOTS[slot], one, other) is same


def test_a_birthday_is_not_in_the_year_of_the_story():
    born = reading("Varga was born on [March 4|date_of_birth|.9].", date="2024-03-08")
    assert values(born) == [("date_of_birth", "XXXX-03-04")]


def test_two_universities_stay_two():
    text = "Varga left [Ohio University|schools_attended|.9] for [Ohio State University|schools_attended|.9]."
    assert len(values(reading(text))) == 2


def test_the_newest_age_wins():
    old, new = reading("Varga, [57|age|.99]", "a", "2018-05-01"), reading("Varga, [59|age|.9]", "b", "2020-05-01")
    assert values(old, new) == [("age", "59")]


def test_independent_evidence_raises_confidence_and_a_reprint_does_not():
    def confidence(*texts):
        return profile(*(reading(text, f"d{at}") for at, text in enumerate(texts))).fills[0].confidence

    first, second = "Varga is a [pilot|title|.7].", "Varga, a [Pilot|title|.7], spoke."
    assert confidence(first) == confidence(first, first) < confidence(first, second)
    assert confidence(first) == confidence(f"OSLO (Wire) — {first}", f"BERGEN -- {first}")


def test_much_passing_text_weakens_its_own_fills_only():
    own = replace(reading("Varga is a [pilot|title|.8].", "own"), is_topic=True, words=300)
    passing = [replace(reading("Varga met a [poet|title|.8].", f"d{at}"), words=9000) for at in range(30)]
    assert values(own, *passing) == [("title", "pilot")]
    assert values(own, passing[0]) == [("title", "pilot"), ("title", "poet")]


NAMESAKES = (
    reading("Varga is a [cardiologist|title|.9] in Szeged.", "clinic"),
    reading("Varga, a cardiologist, wed [Tomas Berg|spouse|.9].", "wedding"),
    reading("Varga, a [bookkeeper|title|.9], was charged with [fraud|charges|.9].", "court"),
)


@pytest.mark.parametrize("pick", [{"docid": "clinic"}, {"context": "cardiology"}])
def test_a_docid_or_context_keeps_a_strangers_charge_off_the_profile(pick):
    query = replace(VARGA, **pick)
    assert values(*NAMESAKES, query=query) == [("title", "cardiologist"), ("spouse", "Tomas Berg")]
    assert "namesake" in profile(*NAMESAKES, query=query).notes[0]


@pytest.mark.parametrize("pick", [{"docid": "own"}, {"context": "cardiologist Tampa"}, {"context": "MIT"}])
@pytest.mark.parametrize(
    "stranger",
    [
        "Varga, a [roofer|title|.9], hurt a man who is in hospital, officials said, and faces [assault|charges|.9].",
        "Varga, a [roofer|title|.9] of [Tampa|cities_of_residence|.9], faces [assault|charges|.9].",
        "Varga, born [1997|date_of_birth|.9], of [Tampa|cities_of_residence|.9], wed [Tom Holt|spouse|.9].",
        "Varga, born [19 May 1958|date_of_birth|.9], faces [fraud|charges|.9].",
        "Varga died of an [overdose|cause_of_death|.9].",
    ],
)
def test_common_words_and_a_home_town_do_not_tie_a_stranger(stranger, pick):
    own = reading(
        "Varga of MIT, born [4 May 1958|date_of_birth|.9], is a hospital [cardiologist|title|.9] "
        "in [Tampa|cities_of_residence|.9], officials said.",
        "own",
    )
    assert values(own, reading(stranger, "other"), query=replace(VARGA, **pick)) == values(own)


@pytest.mark.parametrize(
    "own, other",
    [
        ("Varga lives in [Reno|cities_of_residence|.9].", "Varga is a [nurse|title|.9]."),
        ("[Sen.|title|.9] Varga spoke.", "Varga is a [senator|title|.9]."),
        ("Varga, a [poet|title|.9], wed [Thomas Holt|spouse|.9].", "Varga, [cook|title|.9], wed [Tom Holt|spouse|.9]."),
        (
            "Varga, [poet|title|.9], was born in [1961|date_of_birth|.9].",
            "Varga, [poet|title|.9], died in [2005|date_of_death|.9] at [44|age|.9].",
        ),
    ],
)
def test_one_person_is_not_split(own, other):
    readings = reading(own, "own"), reading(other, "other", "2024-01-01")
    assert profile(*readings, query=replace(VARGA, docid="own")).notes == ()


def test_a_home_town_alone_does_not_fit_a_longer_context():
    roofer = reading("Varga is a [roofer|title|.9] in [Tampa|cities_of_residence|.9].")
    assert values(roofer, query=replace(VARGA, context="cardiologist Tampa")) == []
    assert values(roofer, query=replace(VARGA, context="Tampa")) == values(roofer)


def test_a_profile_of_several_people_says_so():
    assert "several people" in profile(*NAMESAKES).notes[0]
    assert profile(*NAMESAKES[:2]).notes == ()
    assert profile(NAMESAKES[0], reading("Varga was born in [1961|date_of_birth|.9].", "birth")).notes == ()


@given(st.permutations(NAMESAKES))
def test_the_order_of_documents_does_not_matter(readings):
    assert profile(*readings) == profile(*NAMESAKES)


def test_the_papers_rules_snap_to_valid_spans_and_keep_four_values():
    marked = "Varga : old [pilot|title|.9] , [cook|title|.8] , [poet|title|.7] , [nun|title|.6] , "
    marked += "[spy|title|.5] [Al|spouse|.9] Li"
    tags = ("NNP", ":", "JJ", "NN", ",", "NN", ",", "NN", ",", "NN", ",", "NN", "NNP", "NNP")
    found = values(reading(marked, tags=tags, names=(Name(12, 14, "PER"),)), preset="paper")
    assert [value for _, value in found] == ["old pilot", "cook", "poet", "nun", "Al Li"]
