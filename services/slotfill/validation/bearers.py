"""What a document says of the one who bears the name, and how far two such descriptions agree."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from slotfill.core.dates import dates_agree
from slotfill.core.names import acronyms, name_words, word_set
from slotfill.core.passages import Reading
from slotfill.core.settings import SHIPPED_MODELS
from slotfill.validation.claims import Claim

SURE = 0.6  # of a claim that describes the entity
SHARED_WORDS = 0.1  # of a document's rare words, that tie it to a bearer
ACROSS_ROLES = 3  # rare words, at least, that tie two bearers who do different things
AGE_SLACK = 3  # years between two reckonings of a birth year
COMMON = 5000  # entries of the vocabulary, which lists the commonest words first, after 2,000 symbols

# What tells bearers apart, by kind.
_ROLES = {
    "per:title": "work",
    "per:employee_or_member_of": "work",
    "per:charges": "charge",
    "org:city_of_headquarters": "seat",
    "org:founded_by": "founder",
}
_GRAVE = {"charge", "death"}  # too harmful to give to a bearer without a tie
_FIXED_DATES = ("per:date_of_birth", "per:date_of_death", "org:date_founded")
_TOO_BROAD = ("origin", "countr", "age", "date", "number")
_ALIKE = {
    "sen": "senator",
    "gov": "governo",
    "rep": "represe",
    "prof": "profess",
    "author": "writer",
    "novelis": "writer",
}
_SMALL = word_set("the and of in at on for from with an to by who is was")
_NEWS = "spokesman spokeswoman monday tuesday wednesday thursday comment declined yesterday reporters reuters"


@dataclass(slots=True)
class Bearer:
    docs: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)  # stems
    rare: set[str] = field(default_factory=set)  # those of them that few texts hold
    facts: set[str] = field(default_factory=set)
    places: set[str] = field(default_factory=set)  # apart from the facts, as strangers share them
    roles: dict[str, set[str]] = field(default_factory=dict)  # each with its stems
    kinds: set[str] = field(default_factory=set)  # of its roles, and "death"
    dates: dict[str, str] = field(default_factory=dict)
    born: int | None = None

    def contradicts(self, other: "Bearer") -> bool:
        if self.born and other.born and abs(self.born - other.born) > AGE_SLACK:
            return True
        return any(not dates_agree(value[:4], other.dates.get(slot, value)[:4]) for slot, value in self.dates.items())

    def may_be_other_than(self, other: "Bearer") -> bool:
        """Whether, with no tie between them, this one says enough to be taken for someone else."""
        return bool(self.kinds & (other.kinds | _GRAVE)) or self.contradicts(other)

    def tie(self, other: "Bearer") -> float:
        """1 or more if the two are likely one."""
        facts = len(self.facts & other.facts)
        if self.contradicts(other):
            return facts / 2
        facts += sum(dates_agree(value, other.dates.get(slot, "")) for slot, value in self.dates.items())
        words = len(self.rare & other.rare)
        needed = SHARED_WORDS * min(len(self.rare), len(other.rare))
        places = len(self.places & other.places)
        if self.roles and other.roles:
            echoes = self._is_echoed_by(other) or other._is_echoed_by(self)
            is_same_age = (
                self.born
                and other.born
                and abs(self.born - other.born) < 2
                and not self.dates.keys() & other.dates.keys()
            )
            return facts + echoes + places * bool(is_same_age) + words / max(ACROSS_ROLES, needed)
        return facts + places + words / max(1, needed)

    def _is_echoed_by(self, other: "Bearer") -> bool:
        """Whether one of the other's roles is part of this one's: "surgeon" and "heart surgeon"."""
        own = set[str]().union(*self.roles.values())
        return any(words and words <= own for words in other.roles.values())

    def absorb(self, other: "Bearer") -> None:
        self.docs |= other.docs
        self.words |= other.words
        self.rare |= other.rare
        self.facts |= other.facts
        self.places |= other.places
        self.roles |= other.roles
        self.kinds |= other.kinds
        self.dates = other.dates | self.dates
        self.born = self.born or other.born


def bearer_of(reading: Reading, claims: Iterable[Claim]) -> Bearer:
    rare = (word for word in reading.keywords if word not in _common_words())
    bearer, age = Bearer({reading.doc}, stems(reading.keywords), stems(rare)), None
    for claim in sorted((claim for claim in claims if claim.score >= SURE), key=lambda claim: claim.evidence.start):
        slot, kind = claim.slot.name, claim.slot.values[0]
        if kind == "province" or (kind == "city" and slot.startswith("per:")):
            bearer.places.add(" ".join(name_words(claim.value)))
        elif not any(part in slot for part in _TOO_BROAD):
            bearer.facts |= _forms(claim)
        if slot in _ROLES:
            bearer.roles[claim.value] = {_ALIKE.get(stem, stem) for stem in stems(name_words(claim.value))}
            bearer.kinds.add(_ROLES[slot])
        if slot.endswith("_of_death"):
            bearer.kinds.add("death")
        if slot in _FIXED_DATES and claim.value[:4].isdecimal():
            bearer.dates.setdefault(slot, claim.value)
        if slot == "per:age" and claim.value.isdecimal():
            age = int(claim.value)
    if "per:date_of_birth" in bearer.dates:
        bearer.born = int(bearer.dates["per:date_of_birth"][:4])
    elif age and (aged_on := bearer.dates.get("per:date_of_death", reading.date)):
        bearer.born = int(aged_on[:4]) - age
    return bearer


def _forms(claim: Claim) -> set[str]:
    """A fact as other documents may spell it: Thomas Holt as Tom Holt, and a long name as its acronym."""
    words = name_words(claim.value)
    if claim.slot.values == ("person",) and len(words) > 1:
        return {f"{words[0][0]} {words[-1]}"}
    shortest = min(sorted(acronyms(claim.value)), key=len, default="") if "organisation" in claim.slot.values else ""
    return {" ".join(words), shortest} if len(shortest) > 2 else {" ".join(words)}


def stems(words: Iterable[str]) -> set[str]:
    """Cut short, so that "cardiology" meets "cardiologist"."""
    return {word.removesuffix("s")[:7] for word in words if len(word) > 1 and word not in _SMALL}


@cache
def _common_words() -> frozenset[str]:
    return frozenset((SHIPPED_MODELS / "vocab.txt").read_text(encoding="utf-8").split("\n")[:COMMON]) | word_set(_NEWS)
