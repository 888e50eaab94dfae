"""Examples as the paper's classifiers learn from them: one marked sentence at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from slotfill.classification.marked import Marked, marked_sentences
from slotfill.core.errors import InputError
from slotfill.core.records import EntityType
from slotfill.core.slots import COARSE_SLOTS, SLOTS
from slotfill.training.examples import Example


@dataclass(frozen=True, slots=True)
class Labelled:
    marked: Marked
    targets: np.ndarray  # words by the slots of its entity type, then that type's coarse slots
    weights: np.ndarray  # likewise; 0 where nothing is known


def labelled_sentences(examples: Sequence[Example]) -> tuple[dict[str, list[str]], list[Labelled]]:
    """The slots of each entity type, the records' own among them, and the sentences that teach something of them."""
    own = {label.slot for example in examples for label in example.labels}.difference(SLOTS, COARSE_SLOTS)
    slots = {kind: of_type([*SLOTS, *sorted(own)], kind) for kind in get_args(EntityType)}
    columns = {kind: names + of_type(list(COARSE_SLOTS), kind) for kind, names in slots.items()}
    labelled = []
    for example in examples:
        targets, weights = example.targets(columns[example.query.type])
        starts = np.cumsum([0, *(len(sentence.words) for sentence in example.passage.sentences)])
        for index, marked in marked_sentences(example.query, example.passage).items():
            words = slice(starts[index], starts[index + 1])
            if weights[words].any():
                labelled.append(Labelled(marked, targets[words].astype(bool), weights[words].astype(np.float16)))
    if not any(item.targets.any() for item in labelled):
        raise InputError("The records hold no fill in a sentence that mentions its entity.")
    return slots, labelled


def of_type(slots: list[str], kind: str) -> list[str]:
    return [slot for slot in slots if slot.startswith(kind.lower())]
