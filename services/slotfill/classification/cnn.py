"""The `cnn` classifier: the paper's convolutional network."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from slotfill.classification.convolution import Convolution
from slotfill.classification.marked import Marked, classify_marked
from slotfill.core.passages import Candidate, Layer, Passage
from slotfill.core.records import Query
from slotfill.core.settings import Settings
from slotfill.neural.runtime import infer, load_network

FILE = "cnn.safetensors"
LEAST_SCORE = 0.15  # of a candidate's words


class Cnn:
    requires: ClassVar[tuple[Layer, ...]] = ("tags", "trees")
    files: ClassVar[tuple[str, ...]] = (FILE,)
    threshold: ClassVar[float] = 0.4

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _network(self) -> Convolution:
        return load_network(Convolution, FILE, self._settings)

    @property
    def slots(self) -> list[str]:
        return [slot for names in self._network.slots.values() for slot in names]

    def classify(self, passages: Sequence[tuple[Query, Passage]]) -> list[list[Candidate]]:
        return classify_marked(passages, self._network.slots, self.score, LEAST_SCORE)

    def score(self, sentences: list[Marked]) -> list[np.ndarray]:
        def predict(batch: list[Marked]) -> list[np.ndarray]:
            scores = self._network(batch)[..., 1].exp().cpu().numpy()
            return np.split(scores, np.cumsum([len(marked.marks) for marked in batch])[:-1])

        return infer(predict, sentences, [len(marked.marks) for marked in sentences], self._network)
