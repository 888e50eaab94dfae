"""What a classifier provides."""

from collections.abc import Sequence
from typing import ClassVar, Protocol

from slotfill.core.passages import Candidate, Layer, Passage
from slotfill.core.records import Query
from slotfill.core.settings import Settings


class Classifier(Protocol):
    """It may also have a `threshold`: the score from which its candidates are worth showing."""

    requires: ClassVar[tuple[Layer, ...]]  # annotations beyond tokens, names and mentions
    files: ClassVar[tuple[str, ...]]  # the model files that its results depend on

    def __init__(self, settings: Settings) -> None: ...

    def classify(self, passages: Sequence[tuple[Query, Passage]]) -> list[list[Candidate]]:
        """Each passage's candidates, for any slots of its query's type."""
        ...
