"""The `logreg` classifier: the paper's logistic regression, one for each slot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from scipy.special import expit

from slotfill.classification.features import unit_vectors, word_features
from slotfill.classification.marked import Marked, classify_marked
from slotfill.core.errors import SetupError
from slotfill.core.passages import Candidate, Layer, Passage
from slotfill.core.records import Query
from slotfill.core.settings import Settings
from slotfill.neural.weights import load_weights, save_weights

FILE = "logreg.safetensors"
LEAST_SCORE = 0.1  # of a candidate's words


@dataclass(frozen=True, slots=True)
class Regressions:
    slots: dict[str, list[str]]  # by entity type, like the weights and biases
    lexicon: dict[str, int]
    features: np.ndarray
    weights: dict[str, np.ndarray]  # features by slots
    biases: dict[str, np.ndarray]

    def save(self, path: Path) -> None:
        arrays = {"features": self.features}
        for kind in self.slots:
            arrays |= {f"{kind}.weights": self.weights[kind], f"{kind}.biases": self.biases[kind]}
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        save_weights(path, tensors, {"slots": self.slots, "lexicon": self.lexicon})

    @classmethod
    def load(cls, path: Path) -> "Regressions":
        tensors, config = load_weights(path)
        try:
            weights, biases = (
                {kind: tensors[f"{kind}.{part}"].numpy() for kind in config["slots"]} for part in ("weights", "biases")
            )
            return cls(config["slots"], config["lexicon"], tensors["features"].numpy(), weights, biases)
        except KeyError as error:
            raise SetupError(f"{path}: the file holds another kind of model.") from error


class Logreg:
    requires: ClassVar[tuple[Layer, ...]] = ("tags", "trees")
    files: ClassVar[tuple[str, ...]] = (FILE,)
    threshold: ClassVar[float] = 0.3

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _model(self) -> Regressions:
        return Regressions.load(self._settings.model_file(FILE))

    @property
    def slots(self) -> list[str]:
        return [slot for names in self._model.slots.values() for slot in names]

    def classify(self, passages: Sequence[tuple[Query, Passage]]) -> list[list[Candidate]]:
        return classify_marked(passages, self._model.slots, self.score, LEAST_SCORE)

    def score(self, sentences: list[Marked]) -> list[np.ndarray]:
        model = self._model
        return [
            expit(vectors.astype(np.float32) @ model.weights[marked.type] + model.biases[marked.type])
            for marked in sentences
            for vectors in [unit_vectors([word_features(marked, model.lexicon)], model.features)]
        ]
