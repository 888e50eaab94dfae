"""The slot table, read from `slots.tsv`."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, cast

from slotfill.core.errors import InputError
from slotfill.core.passages import NameType
from slotfill.core.records import EntityType

ValueType = Literal[
    "person", "organisation", "place", "city", "province", "country",
    "date", "number", "phrase", "alias", "address",
]  # fmt: skip
NAME_TYPES: dict[ValueType, NameType] = {
    "person": "PER", "organisation": "ORG", "place": "LOC", "city": "LOC", "province": "LOC", "country": "LOC",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Slot:
    name: str
    many: bool
    values: tuple[ValueType, ...] = ("phrase",)
    inverse: str | None = None  # the slot that then holds the other way round
    tac2012: tuple[str, ...] = ()  # its names in 2012, where they differ
    question: str | None = None  # for a user's own slot: what to ask, with `{name}` for the entity

    @property
    def entity(self) -> EntityType:
        return "PER" if self.name.startswith("per:") else "ORG"


def _read_table() -> dict[str, Slot]:
    lines = Path(__file__).with_name("slots.tsv").read_text(encoding="utf-8").splitlines()
    return {
        row["slot"]: Slot(
            row["slot"],
            row["many"] == "many",
            cast(tuple[ValueType, ...], tuple(row["values"].split())),
            row["inverse"] or None,
            tuple(row["tac2012"].split()),
        )
        for row in csv.DictReader(lines, delimiter="\t", restval="")
    }


SLOTS = _read_table()

# Labelled data may leave the level of a place open: then one of these three slots holds.
COARSE_SLOTS = {
    coarse: tuple(name for name, slot in SLOTS.items() if name.endswith(ending) and slot.values[0] in levels)
    for levels in [("city", "province", "country")]
    for coarse, ending in {
        "per:place_of_birth": "_of_birth",
        "per:place_of_death": "_of_death",
        "per:places_of_residence": "_of_residence",
        "org:place_of_headquarters": "_of_headquarters",
    }.items()
}


def known_slot(name: str, known: Iterable[str] = SLOTS) -> str:
    """The slot that a user means by `name`, whatever its letter case."""
    names = {slot.lower(): slot for slot in known}
    wanted = name.strip().lower()
    if wanted in names:
        return names[wanted]
    closest = get_close_matches(wanted, names, n=1, cutoff=0.4)
    hint = f" Did you mean {names[closest[0]]!r}?" if closest else ""
    raise InputError(f"There is no slot {name!r}.{hint}")
