import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slotfill.core.names import name_words
from slotfill.core.records import Document
from slotfill.retrieval.terms import document_terms, terms

AWKWARD = "aBz19 \n\r\t\0.'’ʼ&-_,éØßİ\u0301\u00ad\u00a0\ufeff．＆ﬁ²™…中😀\ud800"


@settings(max_examples=500)
@given(st.text(st.sampled_from(AWKWARD), max_size=12) | st.text(max_size=30))
def test_terms_are_the_words_of_names(text):
    assert terms(text).split() == terms(" ".join(name_words(text))).split()
    assert [word.lower() for word in terms(text).split()] == [word.lower() for word in name_words(text)]


@pytest.mark.parametrize(
    "text, words",
    [
        ("O'Brien's U.S. arm", "obrien s us arm"),
        ("AT&T", "at and t"),
        ("Bjørn Müller-\r\nLÜDENSCHEIDT", "bjorn muller ludenscheidt"),
        ("Norvik™ boats", "norvik boats"),
        ("Ö" * 30 + "—Ørsted’s Москва", "o" * 30 + " orsted s москва"),
    ],
)
def test_terms(text, words):
    assert terms(text).split() == words.split()


def test_markup_is_skipped_and_decoded():
    document = Document("d", '<P class="lead">AT&amp;T</P><P>Ren&#233;e</P>', markup=True)
    assert document_terms(document).split() == ["at", "and", "t", "renee"]
