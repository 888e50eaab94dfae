"""Tells apart the people or organisations that share a name, by what each document says of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from slotfill.core.dates import dates_agree
from slotfill.core.names import name_words, word_set
from slotfill.core.passages import Reading
from slotfill.core.records import Query
from slotfill.validation.claims import Claim

SURE = 0.6  # of a claim that describes the entity
SHARED_WORDS = 0.1  # of a document's keywords, that tie it to a bearer
AGE_SLACK = 3  # years between two reckonings of a birth year
MOST_BEARERS = 20
ROUNDS = 3

_ROLES = ("per:title", "per:employee_or_member_of", "per:charges", "org:city_of_headquarters", "org:founded_by")
_FIXED_DATES = ("per:date_of_birth", "per:date_of_death", "org:date_founded")
_TOO_BROAD = ("origin", "countr", "age", "date", "number")
_EVERYDAY = word_set(
    """about after again against also although among another around based became because become been before began being
    between born both called came company could court days died does down during each early even every first former
    found founded four from good graduated have having here into just known last late later life like lived lives long
    made make many married month months more most much must name named near never news next night often once only
    other over part people reported said same says school second several should since some still studied such take than
    that their them then there these they this those three through time today told took under university until used very
    week well went were what when where which while whose will with within without work worked working works would year
    years college firm group monday tuesday wednesday thursday friday saturday sunday january february march april june
    july august september october november december"""
)


@dataclass(slots=True)
class Bearer:
    """What some documents say of one bearer of the name."""

    docs: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    facts: set[tuple[str, ...]] = field(default_factory=set)
    roles: list[str] = field(default_factory=list)
    dates: dict[str, str] = field(default_factory=dict)
    born: int | None = None

    def contradicts(self, other: "Bearer") -> bool:
        if self.born and other.born and abs(self.born - other.born) > AGE_SLACK:
            return True
        return any(not dates_agree(value[:4], other.dates.get(slot, value)[:4]) for slot, value in self.dates.items())

    def tie(self, other: "Bearer") -> float:
        """1 or more if the two are likely one."""
        needed = max(1, SHARED_WORDS * min(len(self.words), len(other.words)))
        shared = len(self.facts & other.facts) + len(self.words & other.words) / needed
        return shared / 3 if self.contradicts(other) else shared

    def absorb(self, other: "Bearer") -> None:
        self.docs |= other.docs
        self.words |= other.words
        self.facts |= other.facts
        self.roles += other.roles
        self.dates = other.dates | self.dates
        self.born = self.born or other.born


def sort_out(
    query: Query, readings: Sequence[Reading], claims: Mapping[str, list[Claim]]
) -> tuple[set[str], list[str]]:
    """The documents that are about the query's own entity, and any notes for the reader."""
    described = [_bearer(reading, claims[reading.doc]) for reading in readings]
    every = {reading.doc for reading in readings}
    meant = Bearer(words=_telling(name_words(query.context or "")))
    for bearer in described:
        if query.docid in bearer.docs:
            meant.absorb(bearer)
    notes = (
        [f"The document {query.docid} is missing or does not name {query.name}."]
        if query.docid and not meant.docs
        else []
    )
    bearers = _bearers([meant] if meant.docs or meant.words else [], described)
    if meant.docs:
        others = {
            doc
            for bearer in bearers
            if bearer is not meant and (bearer.roles or bearer.contradicts(meant))
            for doc in bearer.docs
        }
        return every - others, [
            *notes,
            f"{len(others)} of {len(every)} documents seem to be about a namesake and were left out.",
        ] if others else notes
    if query.context and meant.words:
        return set(), [
            *notes,
            f"No document that names {query.name} fits the context {query.context!r}.",
        ] if every else notes
    distinct = [b for b in bearers if b.roles or (b.dates and any(map(b.contradicts, bearers[:MOST_BEARERS])))]
    if len(distinct) > 1:
        hints = "; ".join(f"{[*b.roles, *b.dates.values()][0]} in {min(b.docs)}" for b in distinct[:3])
        kind = "people" if query.type == "PER" else "organisations"
        notes.append(f"These may be several {kind} ({hints}). Give the query a docid or a context to pick one.")
    return every, notes


def _bearers(known: list[Bearer], described: list[Bearer]) -> list[Bearer]:
    """Each document joins the bearer that it is most tied to, the fullest descriptions first."""
    taken = {doc for bearer in known for doc in bearer.docs}
    waiting = sorted((b for b in described if not b.docs & taken), key=lambda b: (-len(b.facts), min(b.docs)))
    bearers = list(known)
    for _ in range(ROUNDS):
        for bearer in waiting:
            closest = max(bearers[:MOST_BEARERS], key=bearer.tie, default=None)
            if closest and closest.tie(bearer) >= 1:
                closest.absorb(bearer)
            else:
                bearers.append(bearer)
        # The first bearer has grown, and may now take in others.
        bearers, waiting = bearers[:1], bearers[1:]
    return bearers + waiting


def _bearer(reading: Reading, claims: list[Claim]) -> Bearer:
    bearer = Bearer({reading.doc}, _telling(reading.keywords))
    for claim in sorted((claim for claim in claims if claim.score >= SURE), key=lambda claim: claim.evidence.start):
        slot = claim.slot.name
        if not any(part in slot for part in _TOO_BROAD):
            bearer.facts.add(name_words(claim.value))
        if slot in _ROLES:
            bearer.roles.append(claim.value)
        if slot in _FIXED_DATES and claim.value[:4].isdecimal():
            bearer.dates.setdefault(slot, claim.value)
        if slot == "per:age" and claim.value.isdecimal() and reading.date:
            bearer.born = int(reading.date[:4]) - int(claim.value)
    if "per:date_of_birth" in bearer.dates:
        bearer.born = int(bearer.dates["per:date_of_birth"][:4])
    return bearer


def _telling(words: Sequence[str]) -> set[str]:
    """The words that could tell two bearers apart, cut short so that "cardiology" meets "cardiologist"."""
    return {
        word.removesuffix("s")[:7]
        for word in words
        if len(word) > 2 and word not in _EVERYDAY and word not in ("the", "and")
    }
