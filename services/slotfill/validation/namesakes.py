"""Tells apart the people or organisations that share a name, by what each document says of them."""

from collections.abc import Mapping, Sequence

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
    others = {doc for b in bearers if meant and not b.docs & own and _is_distinct(b, meant) for doc in b.docs}
    if others:
        notes.append(f"{len(others)} of {len(every)} documents seem to be about a namesake and were left out.")
    kept = meant or bearers
    if len(distinct := [bearer for bearer in kept if _is_distinct(bearer, kept)]) > 1:
        hints = "; ".join(f"{[*b.roles, *b.dates.values(), 'a death'][0]} in {min(b.docs)}" for b in distinct[:3])
        kind = "people" if query.type == "PER" else "organisations"
        notes.append(f"These may be several {kind} ({hints}). Give the query a docid or a context to pick one.")
    return every - others, notes


def _is_distinct(bearer: Bearer, rivals: Sequence[Bearer]) -> bool:
    """Whether, with no tie to the rivals, it says enough to be taken for someone else."""
    return bool(bearer.roles) or bearer.died or any(map(bearer.contradicts, rivals[:MOST_BEARERS]))


def _fit(bearer: Bearer, context: set[str]) -> int:
    """The context's words that the bearer has. A home town alone does not make "cardiologist Tampa" fit."""
    shared = context & bearer.words
    homes = stems(word for place in bearer.places for word in place)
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
