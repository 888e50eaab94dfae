"""`Options` say what a batch asks for and travel with it; `Settings` belong to a process."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from slotfill.core.passages import Layer
from slotfill.core.records import Query
from slotfill.core.slots import SLOTS, Slot

Preset = Literal["default", "paper"]
Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "float32", "bfloat16", "float16", "int8"]

MIN_CONFIDENCE = 0.4
SHIPPED_MODELS = Path(__file__).parent.parent / "neural" / "models"


@dataclass(frozen=True, slots=True)
class Options:
    slots: tuple[str, ...] = ()  # none means all
    schema: tuple[Slot, ...] = ()  # the user's own slots
    annotator: str = "builtin"
    classifier: str = "transformer"
    needs: tuple[Layer, ...] = ()  # what that classifier asks of annotation
    preset: Preset = "default"
    min_confidence: float | None = None  # none means `MIN_CONFIDENCE`, or more for an entity with much text
    max_docs: int = 1000
    since: str | None = None  # YYYY-MM-DD, inclusive
    until: str | None = None

    def slots_of(self, query: Query) -> list[Slot]:
        """The slots to fill for a query, in the table's order."""
        every = SLOTS | {slot.name: slot for slot in self.schema}
        return [
            slot
            for name, slot in every.items()
            if slot.entity == query.type and name not in query.ignore and (name in self.slots or not self.slots)
        ]


def _default_home() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SLOTFILL_HOME") or cache / "slotfill")


@dataclass(frozen=True, slots=True)
class Settings:
    home: Path = field(default_factory=_default_home)
    model: Path | None = None  # a folder whose files take the place of the shipped models'
    device: Device = "auto"
    precision: Precision = "auto"
    threads: int | None = None
    qa_model: str = "deepset/roberta-base-squad2"
    stanza_dir: Path | None = None  # a folder of Stanza's models; none means its own, filled at first use

    def model_file(self, name: str) -> Path:
        """The user's file of this name if `model` holds one, else the shipped one."""
        if self.model and (self.model / name).exists():
            return self.model / name
        return SHIPPED_MODELS / name

    def digest(self, name: str, files: Iterable[str]) -> str:
        """A model's name with a short hash of its files."""
        content = hashlib.sha256()
        for path in filter(Path.exists, map(self.model_file, files)):
            content.update(path.read_bytes())
        return f"{name}-{content.hexdigest()[:12]}"
