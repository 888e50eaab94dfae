"""What an annotator provides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from slotfill.core.passages import Layer, Mention, Sentence
from slotfill.core.records import Document, Query


@dataclass(frozen=True, slots=True)
class Analysis:
    """A document's sentences in order, less any that cannot bear on the query, and its coreference chains."""

    sentences: tuple[Sentence, ...]
    chains: tuple[tuple[Mention, ...], ...]


class Annotator(Protocol):
    """Built from `Settings`; loads its models at the first call."""

    def analyse(self, pairs: Sequence[tuple[Query, Document]], needs: Sequence[Layer]) -> list[Analysis]: ...
