"""Tells apart the people or organisations that share a name, by what each document says of them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from slotfill.core.names import name_words
from slotfill.core.passages import Reading
from slotfill.core.records import Query
from slotfill.validation.bearers import Bearer, bearer_of, stems
from slotfill.validation.claims import Claim

MOST_BEARERS = 20
ROUNDS = 3


def sort_out(
    query: Query, readings: Sequence[Reading], claims: Mapping[str, list[Claim]]
) -> tuple[set[str], list[str]]:
    """The documents that are about the query's own entity, and any notes for the reader."""
    every, notes = {reading.doc for reading in readings}, []
    described = [bearer_of(reading, claims[reading.doc]) for reading in readings]
    meant = [bearer for bearer in described if query.docid in bearer.docs]
    bearers = _grouped(meant, described)
    if query.docid and not meant:
        notes.append(f"The document {query.docid} is missing or does not name {query.name}.")
    if every and not meant and (context := stems(name_words(query.context or ""))):
        fits = [_fit(bearer, context) for bearer in bearers]
        if not (best := max(fits)):
            return set(), [*notes, f"No document that names {query.name} fits the context {query.context!r}."]
        meant = [bearer for bearer, fit in zip(bearers, fits) if fit == best]
    own = {doc for bearer in meant for doc in bearer.docs}
    strangers = (b for b in bearers if not b.docs & own and any(map(b.may_be_other_than, meant[:MOST_BEARERS])))
    if others := {doc for stranger in strangers for doc in stranger.docs}:
        notes.append(f"{len(others)} of {len(every)} documents seem to be about a namesake and were left out.")
    return every - others, [*notes, *_warning(query, meant or bearers)]


def _warning(query: Query, bearers: list[Bearer]) -> Iterator[str]:
    """A note, if the bearers that make up the profile look like several."""
    telling = [bearer for bearer in bearers if bearer.kinds or bearer.dates][:MOST_BEARERS]
    pairs = (pair for pair in permutations(telling, 2) if pair[0].may_be_other_than(pair[1]))
    if pair := next(((one, other) for one, other in pairs if other.kinds or one.contradicts(other)), None):
        hints = "; ".join(f"{[*b.roles, *b.dates.values(), 'a death'][0]} in {min(b.docs)}" for b in pair)
        kind = "people" if query.type == "PER" else "organisations"
        yield f"These may be several {kind} ({hints}). Give the query a docid or a context to pick one."


def _fit(bearer: Bearer, context: set[str]) -> int:
    """The context's words that the bearer has. A home town alone does not make "cardiologist Tampa" fit."""
    shared = context & bearer.words
    homes = stems(word for place in bearer.places for word in place.split())
    return 0 if shared <= homes and shared != context else len(shared)


def _grouped(known: list[Bearer], described: list[Bearer]) -> list[Bearer]:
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
