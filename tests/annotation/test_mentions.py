import pytest

from slotfill.annotation.stage import Annotation
from slotfill.core.errors import InputError
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options, Settings

ANNOTATION = Annotation(Settings(precision="float32"))


def read(name, kind, text, **options):
    return ANNOTATION.annotate([(Query("q", name, kind), Document("d", text))], Options(**options))[0]


def mentions(*args, **options):
    return [
        passage.sentences[mention.sentence].quote(mention.first, mention.stop)
        for passage in read(*args, **options).passages
        for mention in passage.mentions
        if mention.kind != "possible"
    ]


def test_short_names_pronouns_and_descriptions():
    text = "Maria Varga met Peter Holt. He waved. She left. Ms Varga writes, and the novelist lives alone."
    assert mentions("Maria Varga", "PER", text) == ["Maria Varga", "She", "Varga", "the novelist"]


def test_acronyms_and_the_company():
    text = "The Guild of Ferry Workers (GFW) met. The union said it would strike. GFW has 900 members."
    assert mentions("Guild of Ferry Workers", "ORG", text) == [
        "Guild of Ferry Workers",
        "GFW",
        "The union",
        "it",
        "GFW",
    ]


def test_relatives_do_not_share_a_surname_except_by_the_papers_rule():
    text = "Peter Varga is a pilot. His wife, Maria Varga, is a judge. Mr Varga flies on Mondays."
    assert mentions("Maria Varga", "PER", text) == ["Maria Varga"]
    assert "Peter Varga" in mentions("Maria Varga", "PER", text, preset="paper")


@pytest.mark.parametrize(
    "name, kind, text",
    [
        ("Ines Varga", "PER", "Marta Varga was charged with fraud. Varga denies it."),
        ("Anders Holt", "PER", "Anders Holt Jr. was charged with fraud."),
        ("Norvik Marine", "ORG", "The Norvik Marine Workers Union was founded in 1970."),
        ("Harbour", "ORG", "Boats lay in the harbour."),
    ],
)
def test_sharing_a_word_is_not_being_named(name, kind, text):
    assert not read(name, kind, text).named


def test_only_passages_near_the_entity_are_kept():
    filler = "Rain fell all day. " * 500
    reading = read("Ines Varga", "PER", f"{filler}Ines Varga left. {filler}")
    assert [len(passage.sentences) for passage in reading.passages] == [2]
    assert reading.passages[0].mention_tags()[1] == ["B", "E", "O", "O"]


def test_a_short_name_is_traced_to_a_distant_full_one():
    text = f"Peter Lindqvist spoke first. {'Rain fell all day. ' * 20}Ines Varga married Lindqvist."
    assert read("Ines Varga", "PER", text).fullest["Lindqvist"].value == "Peter Lindqvist"


def test_an_unknown_annotator_is_named():
    with pytest.raises(InputError, match="no annotator 'spacey'"):
        read("Ines Varga", "PER", "", annotator="spacey")


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Norvik Marine builds ferries. Norvik has 900 staff.", ["Norvik Marine", "Norvik"]),
        ("Norvik Marine is a unit of Norvik.", ["Norvik Marine"]),
        ("Norvik is a conglomerate. Profits fell at Norvik Marine.", ["Norvik Marine"]),
        ("Norvik Marine and Norvik Rail lost money. Shares in Norvik fell.", ["Norvik Marine"]),
    ],
)
def test_a_parent_is_no_short_form_of_its_unit(text, expected):
    assert mentions("Norvik Marine", "ORG", text) == expected


def test_the_sentence_before_an_organisation_is_read_only_for_a_name_that_it_needs():
    def passage(text):
        (found,) = read("Norvik Marine", "ORG", "Rain fell. " * 40 + text).passages
        return " ".join(sentence.text for sentence in found.sentences)

    assert passage("Prices rose. Norvik Marine sold a ferry.") == "Norvik Marine sold a ferry."
    assert passage("Ines Varga left Szeged. She joined Norvik Marine.").startswith("Ines Varga")


def test_a_surname_used_alone_is_not_that_of_a_relative_named_later():
    assert mentions("Tomas Varga", "PER", "Varga grew up in Szeged. Her father, Tomas Varga, drove a bus.") == [
        "Tomas Varga"
    ]
    headline = "Varga says he will retire\n\nA father of two, Tomas Varga, is 58."
    assert mentions("Tomas Varga", "PER", headline) == ["Varga", "he", "Tomas Varga"]


def test_a_shared_surname_goes_to_the_last_subject_unless_it_is_already_the_others():
    story = "The brother of Mayor Tom Holt was arrested. Luis Holt, 34, was stopped. Holt was charged with fraud."
    assert mentions("Luis Holt", "PER", story) == ["Luis Holt", "Holt"]
    life = "Tom Holt is a poet. Luis Holt drove a bus. Holt went to Oslo."
    assert mentions("Luis Holt", "PER", life) == ["Luis Holt"]


@pytest.mark.parametrize(
    "text",
    [
        'By Ines Varga\n\n"I was born in Reno. I stole a car. I regret it," said the inmate.',
        "By Ines Varga\n\nTom Holt spoke from his cell. ‘I stole a car,’ Holt said.",
        'Ines Varga defends Tom Holt. "I erred. I stole a car. I regret it," Holt said.',
    ],
)
def test_a_quoted_i_is_the_speaker_and_not_the_reporter(text):
    assert mentions("Ines Varga", "PER", text) == ["Ines Varga"]


def test_an_unquoted_i_is_the_writer():
    assert mentions("Ines Varga", "PER", "By Ines Varga\n\nI was born in Reno.") == ["Ines Varga", "I"]


@pytest.mark.parametrize("name", ["Ines (Holt) Varga", "Ines M. (née Holt) Varga", "VARGA, Ines"])
def test_the_names_of_death_notices(name):
    assert mentions("Ines Varga", "PER", f"{name}, 88, died on Monday.") == [name]


@pytest.mark.parametrize(
    "text",
    [
        "Ines Varga called Tom Holt a liar. Holt was born in Leeds.",
        "Ines Varga, born Ines Holt, sings. Tom Holt was a miner. In 1990 Holt died.",
    ],
)
def test_another_persons_surname_stays_theirs(text):
    assert "Holt" not in mentions("Ines Varga", "PER", text)
