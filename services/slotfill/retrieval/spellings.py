"""The ways in which a document may spell a name."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import takewhile

from slotfill.core.names import PersonName, Words, organisation_name, person_name, search_forms
from slotfill.core.records import EntityType
from slotfill.core.settings import SHIPPED_MODELS

LONGEST_SPLIT = 20  # letters


def spellings(name: str, kind: EntityType) -> Iterator[tuple[Words, int]]:
    """Word sequences, each with the number of other words that may stand within it."""
    if kind == "ORG":
        yield from ((form, 1) for form in search_forms(name, kind))
        yield from ((form, 0) for form in _respaced(organisation_name(name)))
        return
    person = person_name(name)
    room = max(3, len(person.given))  # middle names, particles, a nickname
    for form in *search_forms(name, kind), *_initialled(person), *_shortened(person):
        yield form, room if form[-1] == person.surname else 0


def _initialled(person: PersonName) -> Iterator[Words]:
    """Both ways, since "J.K." is one term and "J. K." two."""
    if initials := "".join(takewhile(lambda word: len(word) == 1, person.given)):
        yield initials, person.surname
        yield *initials, person.surname


def _shortened(person: PersonName) -> Iterator[Words]:
    """Chris for Christopher, and the other way round."""
    for first in person.given[:1]:
        short = (first[:cut] for cut in range(3, min(len(first), LONGEST_SPLIT)))
        for other in *short, *_given_names().get(first[:3], ()):
            if replace(person, given=(other,)).fits(person):
                yield other, person.surname


@cache
def _given_names() -> dict[str, list[str]]:
    """Common given names, by their first three letters."""
    names: dict[str, list[str]] = {}
    for name in (SHIPPED_MODELS / "given-names.txt").read_text(encoding="utf-8").split():
        names.setdefault(name[:3], []).append(name)
    return names


def _respaced(words: Words) -> Iterator[Words]:
    """With one space fewer, or one more in the first word: "Wal-Mart" and "Walmart"."""
    for at in range(len(words) - 1):
        yield *words[:at], words[at] + words[at + 1], *words[at + 2 :]
    for first in words[:1]:
        yield from ((first[:cut], first[cut:], *words[1:]) for cut in range(2, min(len(first), LONGEST_SPLIT) - 1))
