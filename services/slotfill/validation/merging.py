"""Merges the claims for one slot into fills, and weighs their evidence."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from slotfill.core.dates import dates_agree
from slotfill.core.names import acronyms, is_acronym, is_variant, name_words, organisation_name, person_name
from slotfill.core.odds import log_odds, probability
from slotfill.core.places import canonical, level_of
from slotfill.core.records import Fill
from slotfill.core.slots import Slot
from slotfill.validation.claims import Claim

SUPPORT = 0.8  # log odds gained as the other evidence grows by a factor of e
SAME_DOCUMENT = 0.5  # weight of a second sentence of one document, against one of another
MOST_EVIDENCE = 10
MOST_COMPARED = 50  # earlier values that share a word with a new one

_FRILLS = re.compile(r"^https?://|www\.|/$|[,\s-]")  # of numbers and addresses
_DATELINE = re.compile(r"^[A-Z]{2}[^—–]{0,50}?(?:—|–|--| - )")


def merged(slot: Slot, claims: Sequence[Claim]) -> list[Fill]:
    """One fill for each distinct value, the surest first."""
    by_value = defaultdict(list)
    for claim in sorted(claims, key=_strength):
        by_value[claim.value].append(claim)
    groups: dict[str, list[Claim]] = {}
    by_key: dict[str, list[str]] = defaultdict(list)
    for value, own in by_value.items():
        keys = _keys(slot, value)
        earlier = sorted(
            {other for key in keys for other in by_key[key][:MOST_COMPARED]}, key=lambda v: _strength(groups[v][0])
        )
        alike = (other for other in earlier if same_value(slot, value, other))
        if same := next((other for other in alike if not _are_listed(own[0], groups[other][0])), None):
            groups[same] += own
        else:
            groups[value] = own
            for key in keys:
                by_key[key].append(value)
    return sorted(
        (_fill(slot, sorted(group, key=_strength)) for group in groups.values()),
        key=lambda f: (-f.confidence, f.value),
    )


def _strength(claim: Claim) -> tuple[float, str, int]:
    """Rounded, so that the last bits of a score do not decide the order."""
    return -round(claim.score, 2), claim.evidence.doc, claim.evidence.start


def _are_listed(one: Claim, other: Claim) -> bool:
    """Two different full names in one sentence are two entities, however alike: "Julia Holt and Julianne Holt"."""
    mine, theirs = ((c.evidence.doc, c.evidence.sentence_start) for c in (one, other))
    words = {name_words(claim.value) for claim in (one, other)}
    is_name = not {"person", "organisation"}.isdisjoint(one.slot.values)
    is_apart = one.evidence.end <= other.evidence.start or other.evidence.end <= one.evidence.start
    return is_name and mine == theirs and is_apart and len(words) == 2 and min(map(len, words)) > 1


def _keys(slot: Slot, value: str) -> set[str]:
    """Two values can be the same only if they share one of these."""
    if slot.values == ("date",):
        return {""}
    words = name_words(value)
    return {*words, "".join(words), "".join(words).removesuffix("s"), *acronyms(value), _place(slot, value)} - {""}


def _place(slot: Slot, value: str) -> str:
    return canonical(value) if slot.values[0] in ("province", "country") or slot.name == "per:origin" else ""


def same_value(slot: Slot, one: str, other: str) -> bool:
    if slot.values in (("number",), ("address",)):
        return _FRILLS.sub("", one.lower()) == _FRILLS.sub("", other.lower())
    if "".join(name_words(one)) == "".join(name_words(other)):
        return True
    if slot.values == ("date",):
        return dates_agree(one, other)
    if place := _place(slot, one):
        return place == _place(slot, other)
    if level_of(one) and level_of(other):  # Sudan and South Sudan, as members
        return canonical(one) == canonical(other)
    if slot.values == ("alias",):
        return organisation_name(one) == organisation_name(other)
    if "person" in slot.values:
        first, second = person_name(one), person_name(other)
        if (
            (first.fits(second) and first.generation == second.generation)
            or first.shortens(second)
            or second.shortens(first)
        ):
            return True
    if slot.values == ("person",):
        return False
    shortens = _shortens if "organisation" in slot.values else _is_singular
    return any(is_acronym(a, b) or shortens(a, b) for a, b in ((one, other), (other, one)))


def _shortens(short: str, long: str) -> bool:
    """As "Norvik" does Norvik Holdings, and "Dahl Centre" the Sigrid Dahl Memorial Centre."""
    few, many = organisation_name(short), organisation_name(long)
    # Ohio University is not Ohio State University.
    is_part = few[-1:] == many[-1:] and set(few) < set(many) and {"of", "university", "college"}.isdisjoint(many)
    return is_part or is_variant(long, short, "ORG")


def _is_singular(one: str, other: str) -> bool:
    return name_words(f"{one}s") == name_words(other)


def _fill(slot: Slot, claims: list[Claim]) -> Fill:
    best = max(claim.score for claim in claims)
    shown = claims[0]
    if slot.values in (("date",), ("person",)):
        shown = max(
            (claim for claim in claims if claim.score >= best / 2), key=lambda claim: _fullness(slot, claim.value)
        )
    spans = [shown.evidence, shown.introduction, *(claim.evidence for claim in claims if claim.score >= best / 3)]
    evidence = {(span.doc, span.start): span for span in reversed(spans) if span}
    ordered = dict.fromkeys((span.doc, span.start) for span in spans if span)
    return Fill(slot.name, shown.value, _confidence(claims), tuple(evidence[key] for key in ordered)[:MOST_EVIDENCE])


def _fullness(slot: Slot, value: str) -> int:
    return -value.count("X") if slot.values == ("date",) else min(2, len(name_words(value)))


def _confidence(claims: list[Claim]) -> float:
    """The best score, raised by other sentences. A reprinted sentence counts once, and weak hints hardly at all."""
    sentences, documents, support = set[tuple[str, ...]](), set[str](), 0.0
    for claim in claims:
        words = name_words(_DATELINE.sub("", claim.evidence.sentence))
        if sentences and words not in sentences:
            support += claim.score**2 * (SAME_DOCUMENT if claim.evidence.doc in documents else 1)
        sentences.add(words)
        documents.add(claim.evidence.doc)
    return round(probability(log_odds(max(claim.score for claim in claims)) + SUPPORT * math.log1p(2 * support)), 3)
