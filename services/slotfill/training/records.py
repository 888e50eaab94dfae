"""Labelled records: a text, its entities, and the spans that fill their slots."""

import gzip
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from slotfill.core.errors import InputError
from slotfill.core.records import EntityType
from slotfill.core.slots import SLOTS

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Label:
    slot: str
    start: int
    end: int
    also: tuple[Span, ...] = ()  # other mentions of the value: neither right nor wrong
    optional: bool = False  # doubtful: neither right nor wrong

    def mentions_in(self, text: str) -> list[Span]:
        """The label's own span, its other mentions, and every repeat of its words in the record's text."""
        value = re.compile(rf"(?<!\w){re.escape(text[self.start : self.end])}(?!\w)")
        return sorted({(self.start, self.end), *self.also, *(repeat.span() for repeat in value.finditer(text))})


@dataclass(frozen=True, slots=True)
class Entity:
    name: str
    type: EntityType
    mentions: tuple[Span, ...] = ()
    fills: tuple[Label, ...] = ()


@dataclass(frozen=True, slots=True)
class Record:
    id: str | int
    text: str
    entities: tuple[Entity, ...] = ()
    covers: Literal["all"] | tuple[str, ...] = "all"  # the slots for which no label means no fill
    date: str | None = None
    ner: tuple[tuple[int, int, str], ...] = ()  # every named entity, where the source has them

    def covers_slot(self, slot: str) -> bool:
        """Whether no label means no fill. "all" stands for the built-in slots, not for a user's own."""
        return slot in (SLOTS if self.covers == "all" else self.covers)


def read_records(paths: Iterable[Path]) -> list[Record]:
    """The records of JSON Lines files, plain or gzipped."""
    return [record for path in paths for record in _read_file(path)]


def _read_file(path: Path) -> Iterable[Record]:
    try:
        content = path.read_bytes()
        lines = (gzip.decompress(content) if path.suffix == ".gz" else content).decode("utf-8-sig").split("\n")
    except (OSError, EOFError, UnicodeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}.") from error
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = msgspec.json.decode(line, type=Record)
        except msgspec.DecodeError as error:
            raise InputError(f"{path}, line {number}: {error}.") from error
        for label in (label for entity in record.entities for label in entity.fills):
            if not 0 <= label.start < label.end <= len(record.text):
                raise InputError(f"{path}, line {number}: the span {label.start}-{label.end} is not in the text.")
        yield record
