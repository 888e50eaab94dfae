"""Precision, recall and F1 from three counts."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Counts:
    """They add up: `sum(by_slot.values(), Counts())` is the micro-average. A ratio of 0 to 0 is 0."""

    right: int = 0
    responses: int = 0
    answers: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.right + other.right, self.responses + other.responses, self.answers + other.answers)

    @property
    def precision(self) -> float:
        return self.right / self.responses if self.responses else 0.0

    @property
    def recall(self) -> float:
        return self.right / self.answers if self.answers else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)
