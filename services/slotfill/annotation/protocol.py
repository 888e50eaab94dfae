"""What an annotator provides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

from slotfill.core.passages import Mention, Sentence
from slotfill.core.records import Document, Query


@dataclass(frozen=True, slots=True)
class Analysis:
    """A document's sentences in order, less any that cannot bear on the query, and its coreference chains."""

    sentences: tuple[Sentence, ...]
    chains: tuple[tuple[Mention, ...], ...]


class Annotator(Protocol):
    """Built from `Settings`; loads its models at the first call."""

    files: ClassVar[tuple[str, ...]]  # the model files that its results depend on

    def analyse(self, pairs: Sequence[tuple[Query, Document]]) -> list[Analysis]:
        """Sentences, tokens, names and chains. Each sentence has been through `anchors.anchored`."""
        ...

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The same sentences with their tags and trees."""
        ...
