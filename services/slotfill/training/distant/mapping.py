"""Which infobox fields fill which slots."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from slotfill.core.errors import InputError
from slotfill.core.records import EntityType
from slotfill.core.slots import SLOTS, Slot, known_slot
from slotfill.formats import limits
from slotfill.formats.sources import required_file

SHIPPED = Path(__file__).with_name("infoboxes.yaml")


class _File(msgspec.Struct, forbid_unknown_fields=True):
    people: list[str] = []
    organisations: list[str] = []
    fields: dict[str, list[str] | str] = {}


@dataclass(frozen=True, slots=True)
class InfoboxMapping:
    kinds: dict[str, EntityType]
    fields: dict[str, list[Slot]]

    def type_of(self, infobox: str, fields: Iterable[str]) -> EntityType | None:
        born = any(slot.name.endswith("_of_birth") for field in fields for slot in self.slots_of(field, "PER"))
        return self.kinds.get(_letters(infobox).removeprefix("infobox"), "PER" if born else None)

    def slots_of(self, field: str, kind: EntityType) -> list[Slot]:
        return [slot for slot in self.fields.get(_letters(field), ()) if slot.entity == kind]


def read_mapping(paths: Iterable[Path] = (), schema: Sequence[Slot] = ()) -> InfoboxMapping:
    """The shipped mapping, with the user's files laid over it field by field."""
    slots, mapping = SLOTS | {slot.name: slot for slot in schema}, InfoboxMapping({}, {})
    for path in (SHIPPED, *paths):
        with required_file(path) as source:
            file = msgspec.yaml.decode(source.text(limits.SCHEMA_BYTES), type=_File)
        mapping.kinds.update({_letters(name).removeprefix("infobox"): "PER" for name in file.people})
        mapping.kinds.update({_letters(name).removeprefix("infobox"): "ORG" for name in file.organisations})
        for fields, names in file.fields.items():
            try:
                own = [slots[known_slot(name, slots)] for name in ([names] if isinstance(names, str) else names)]
            except InputError as error:
                raise InputError(f"{path}, field {fields!r}: {error} A slot of your own needs --schema.") from None
            mapping.fields.update({_letters(field): own for field in fields.split(",")})
    return mapping


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.lower()))
