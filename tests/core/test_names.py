import pytest

from slotfill.core.errors import InputError
from slotfill.core.names import is_acronym, is_variant, name_words
from slotfill.core.places import canonical, level_of
from slotfill.core.slots import SLOTS, known_slot


@pytest.mark.parametrize(
    "found, wanted, kind, same",
    [
        ("INÉS VARGA", "Ines Varga", "PER", True),
        ("Dr. Ines M. Varga", "Ines Varga", "PER", True),
        ("Varga, Ines", "Ines Varga", "PER", True),
        ("Bill Holt", "William Holt", "PER", True),
        ("Ines Varga", "Varga", "PER", True),
        ("VARGA Ines", "Ines Varga", "PER", True),
        ("Ines Varga", "Ines Varga, PhD", "PER", True),
        ("Ines Varga", "Professor Ines Varga", "PER", True),
        ("Anders Holt, Jr.", "Holt, Anders, Jr.", "PER", True),
        ("J. D. Holt", "Holt, J.D.", "PER", True),
        ("Pauline Holt", "Paul Holt", "PER", False),
        ("Marta Varga", "Ines Varga", "PER", False),
        ("Ines K. Varga", "Ines M. Varga", "PER", False),
        ("I. Varga", "Ines Varga", "PER", False),
        ("Daniela Holt", "Daniel Holt", "PER", False),
        ("Anders Holt Jr.", "Anders Holt", "PER", False),
        ("Norvik Marine, Inc.", "The Norvik Marine Company", "ORG", True),
        ("Norvik Marine", "Norvik Marine AS", "ORG", True),
        ("Harl and Finch", "Harl & Finch", "ORG", True),
        ("Norvik Marine Workers Union", "Norvik Marine", "ORG", False),
        ("Norvik", "Norvik Marine", "ORG", False),
    ],
)
def test_variants(found, wanted, kind, same):
    assert is_variant(found, wanted, kind) is same


def test_punctuation_does_not_change_a_name():
    assert name_words("U.S. O’Hare & Co.") == ("us", "ohare", "and", "co")


def test_acronyms():
    assert is_acronym("G.F.W.", "Guild of Ferry Workers")
    assert not is_acronym("Gfw", "Guild of Ferry Workers")


def test_places():
    assert [level_of(name) for name in ("the U.K.", "Calif.", "Ontario", "Georgia", "Oslo")] == [
        *("country", "province", "province", None, None)
    ]
    assert canonical("Calif.") == canonical("California") != canonical("Colorado")


def test_the_slot_table():
    assert len(SLOTS) == 41
    assert sum(not slot.many for slot in SLOTS.values()) == 18
    assert all(slot.inverse in SLOTS for slot in SLOTS.values() if slot.inverse)
    with pytest.raises(InputError, match="Did you mean 'per:spouse'"):
        known_slot("per:spuse")
