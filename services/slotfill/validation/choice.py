"""Chooses among a query's fills: one value for a one-value slot, and one relation to each relative."""

from collections.abc import Mapping
from dataclasses import replace

from slotfill.core.names import name_words
from slotfill.core.records import Fill
from slotfill.core.slots import Slot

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


def chosen(fills: Mapping[Slot, list[Fill]], least: float) -> list[Fill]:
    """`fills` holds each slot's, the surest first."""
    strongest: dict[object, Fill] = {}
    for fill in sorted((fill for own in fills.values() for fill in own), key=lambda fill: -fill.confidence):
        strongest.setdefault(_relation(fill), fill)
    kept = []
    for slot, own in fills.items():
        passed = [fill for fill in own if fill.confidence >= least and strongest[_relation(fill)].slot == fill.slot]
        kept += passed if slot.many or not passed else [_winner(slot, passed)]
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
