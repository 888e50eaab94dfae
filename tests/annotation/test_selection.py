import pytest

from slotfill.annotation.selection import OPENING, bearing_sentences, searchable
from slotfill.core.records import Query


@pytest.mark.parametrize(
    "name, kind, text, is_chosen",
    [
        ("Ann O'Hare", "PER", "O’Hare left.", True),
        ("Ann Roe", "PER", "They met ann roe.", True),
        ("Ann Roe", "PER", "They ate roe.", False),
        ("Ann Roe", "PER", "Monroe left.", False),
        ("Guild of Ferry Workers", "ORG", "The G.F.W. met.", True),
        ("Holt and Dahl", "ORG", "They sued holt & dahl.", True),
        ("Holt and Dahl", "ORG", "They sued dahl and holt.", False),
    ],
)
def test_a_sentence_is_read_for_the_whole_name_or_a_capitalised_part(name, kind, text, is_chosen):
    texts = ["Rain fell."] * OPENING + [text]
    chosen = bearing_sentences(Query("q", name, kind), texts, list(map(searchable, texts)))
    assert (OPENING in chosen) == is_chosen
