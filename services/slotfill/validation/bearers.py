"""What a document says of the one who bears the name, and how far two such descriptions agree."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from slotfill.core.dates import dates_agree
from slotfill.core.names import Words, name_words, word_set
from slotfill.core.passages import Reading
from slotfill.core.settings import SHIPPED_MODELS
from slotfill.validation.claims import Claim

SURE = 0.6  # of a claim that describes the entity
SHARED_WORDS = 0.1  # of a document's rare words, that tie it to a bearer
ACROSS_ROLES = 3  # rare words, at least, that tie two bearers who do different things
AGE_SLACK = 3  # years between two reckonings of a birth year
COMMON = 5000  # entries of the vocabulary, which lists the commonest words first, after 2,000 symbols

_ROLES = ("per:title", "per:employee_or_member_of", "per:charges", "org:city_of_headquarters", "org:founded_by")
_FIXED_DATES = ("per:date_of_birth", "per:date_of_death", "org:date_founded")
_TOO_BROAD = ("origin", "countr", "age", "date", "number")
_SMALL = word_set("the and of in at on for from with an to by who is was")
_NEWS = "spokesman spokeswoman monday tuesday wednesday thursday comment declined yesterday reporters reuters"


@dataclass(slots=True)
class Bearer:
    docs: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)  # stems
    rare: set[str] = field(default_factory=set)  # those of them that few texts hold
    facts: set[Words] = field(default_factory=set)
    places: set[Words] = field(default_factory=set)  # apart from the facts, as strangers share them
    roles: list[str] = field(default_factory=list)
    dates: dict[str, str] = field(default_factory=dict)
    born: int | None = None
    died: bool = False

    def contradicts(self, other: "Bearer") -> bool:
        if self.born and other.born and abs(self.born - other.born) > AGE_SLACK:
            return True
        return any(not dates_agree(value[:4], other.dates.get(slot, value)[:4]) for slot, value in self.dates.items())

    def tie(self, other: "Bearer") -> float:
        """1 or more if the two are likely one."""
        facts = len(self.facts & other.facts)
        if self.contradicts(other):
            return facts / 2
        facts += sum(dates_agree(value, other.dates.get(slot, "")) for slot, value in self.dates.items())
        words = len(self.rare & other.rare)
        needed = SHARED_WORDS * min(len(self.rare), len(other.rare))
        if self.roles and other.roles:
            echoes = self._is_echoed_by(other) or other._is_echoed_by(self)
            return facts + echoes + words / max(ACROSS_ROLES, needed)
        return facts + len(self.places & other.places) + words / max(1, needed)

    def _is_echoed_by(self, other: "Bearer") -> bool:
        """Whether one of the other's roles is a word of one of this one's: "surgeon" and "heart surgeon"."""
        own = stems(word for role in self.roles for word in name_words(role))
        return any(words and words <= own for words in (stems(name_words(role)) for role in other.roles))

    def absorb(self, other: "Bearer") -> None:
        self.docs |= other.docs
        self.words |= other.words
        self.rare |= other.rare
        self.facts |= other.facts
        self.places |= other.places
        self.roles += [role for role in other.roles if role not in self.roles]
        self.dates = other.dates | self.dates
        self.born = self.born or other.born
        self.died = self.died or other.died


def bearer_of(reading: Reading, claims: Iterable[Claim]) -> Bearer:
    rare = (word for word in reading.keywords if word not in _common_words())
    bearer = Bearer({reading.doc}, stems(reading.keywords), stems(rare))
    for claim in sorted((claim for claim in claims if claim.score >= SURE), key=lambda claim: claim.evidence.start):
        slot = claim.slot.name
        if not any(part in slot for part in _TOO_BROAD):
            is_home = slot.startswith("per:") and claim.slot.values[0] in ("city", "province")
            (bearer.places if is_home or claim.slot.values == ("province",) else bearer.facts).add(
                name_words(claim.value)
            )
        if slot in _ROLES:
            bearer.roles.append(claim.value)
        if slot in _FIXED_DATES and claim.value[:4].isdecimal():
            bearer.dates.setdefault(slot, claim.value)
        if slot == "per:age" and claim.value.isdecimal() and reading.date:
            bearer.born = int(reading.date[:4]) - int(claim.value)
        bearer.died = bearer.died or slot.endswith("_of_death")
    if "per:date_of_birth" in bearer.dates:
        bearer.born = int(bearer.dates["per:date_of_birth"][:4])
    return bearer


def stems(words: Iterable[str]) -> set[str]:
    """Cut short, so that "cardiology" meets "cardiologist"."""
    return {word.removesuffix("s")[:7] for word in words if len(word) > 1 and word not in _SMALL}


@cache
def _common_words() -> frozenset[str]:
    return frozenset((SHIPPED_MODELS / "vocab.txt").read_text(encoding="utf-8").split("\n")[:COMMON]) | word_set(_NEWS)
