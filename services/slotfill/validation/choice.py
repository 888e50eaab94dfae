"""Chooses among a query's fills: one value for a one-value slot, and one relation to each relative."""

import math
from collections.abc import Mapping
from dataclasses import replace

from slotfill.core.names import name_words
from slotfill.core.records import Fill
from slotfill.core.settings import MIN_CONFIDENCE
from slotfill.core.slots import Slot
from slotfill.validation.levels import is_of_a_rival_city

SHORT, LONG = 400, 2000  # words read about an entity
LONG_MIN_CONFIDENCE = 0.75
SURE = 0.6  # what a newer value needs to displace an older one
_CHANGING = ("per:age", "org:number_of_employees_members", "_of_headquarters")
# One value cannot fill two slots of a group.
_EXCLUSIVE = {
    slot: group
    for group in (
        ("per:spouse", "per:children", "per:parents", "per:siblings", "per:other_family", "per:alternate_names"),
        ("org:parents", "org:subsidiaries", "org:members", "org:member_of", "org:alternate_names"),
    )
    for slot in group
}


def default_threshold(words: int) -> float:
    """From a few passages, doubtful fills are worth a look; from whole articles they would bury the sure ones."""
    length = math.log(max(words, SHORT) / SHORT) / math.log(LONG / SHORT)
    return MIN_CONFIDENCE + (LONG_MIN_CONFIDENCE - MIN_CONFIDENCE) * min(1, length)


def chosen(fills: Mapping[Slot, list[Fill]], least: float) -> list[Fill]:
    """`fills` holds each slot's, the surest first."""
    strongest: dict[object, Fill] = {}
    for fill in sorted((fill for own in fills.values() for fill in own), key=lambda fill: -fill.confidence):
        strongest.setdefault(_relation(fill), fill)
    passed = {
        slot: [fill for fill in own if fill.confidence >= least and strongest[_relation(fill)].slot == fill.slot]
        for slot, own in fills.items()
    }
    cities = {s.name: _winner(s, own) for s, own in passed.items() if own and s.values == ("city",) and not s.many}
    kept = []
    for slot, own in passed.items():
        if slot.name in cities:
            kept.append(cities[slot.name])
        elif left := [fill for fill in own if not is_of_a_rival_city(fill, cities)]:
            kept += left if slot.many else [_winner(slot, left)]
    return kept


def _relation(fill: Fill) -> object:
    return _EXCLUSIVE.get(fill.slot, fill.slot), name_words(fill.value)


def _winner(slot: Slot, fills: list[Fill]) -> Fill:
    winner = fills[0]
    if slot.name.endswith(_CHANGING) and _latest(winner):
        winner = max((fill for fill in fills if fill.confidence >= min(SURE, winner.confidence)), key=_latest)
    return replace(winner, rivals=tuple(fill for fill in fills if fill is not winner))


def _latest(fill: Fill) -> str:
    return max(evidence.date or "" for evidence in fill.evidence)
