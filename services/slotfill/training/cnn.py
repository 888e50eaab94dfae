"""Trains the `cnn` classifier."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from slotfill.classification.cnn import FILE, Cnn
from slotfill.classification.convolution import Convolution
from slotfill.core.errors import SetupError
from slotfill.core.settings import Settings
from slotfill.core.slots import COARSE_SLOTS
from slotfill.neural.hardware import choose_device
from slotfill.neural.pieces import on_device
from slotfill.neural.weights import load_weights, save_weights
from slotfill.training.examples import Example, examples_of
from slotfill.training.labelled import Labelled, labelled_sentences, of_type
from slotfill.training.loop import Schedule, fit
from slotfill.training.records import Record
from slotfill.training.vectors import WordVectors, read_vectors

EPOCHS = 6
RATE = 2e-2
POSITIVE_WEIGHT = 2.0
PRIOR = -5.0  # the logit of a fill before training


def train_cnn(
    records: Sequence[Record], out: Path, settings: Settings, epochs: int = EPOCHS, seed: int = 0,
    vectors: Path | None = None, *, trees: bool = True,
) -> None:  # fmt: skip
    """Without `vectors`, the word vectors are those of the `cnn` in use."""
    words = read_vectors(vectors) if vectors else vectors_in_use(settings)
    fit_cnn(examples_of(records, settings, Cnn.requires), words, out, settings, epochs, seed, trees=trees)


def vectors_in_use(settings: Settings) -> WordVectors:
    tensors, config = load_weights(settings.model_file(FILE))
    if "words" not in config:
        raise SetupError(f"{settings.model_file(FILE)}: the file holds another kind of model.")
    return WordVectors(config["words"], tensors["words.weight"][:-1].numpy())


def fit_cnn(
    examples: Sequence[Example], words: WordVectors, out: Path, settings: Settings, epochs: int = EPOCHS, seed: int = 0,
    *, trees: bool = True,
) -> None:  # fmt: skip
    slots, labelled = labelled_sentences(examples)
    by_tree = defaultdict(list)  # entities of one type in one sentence share its tree vectors
    for item in labelled:
        by_tree[item.marked.type, item.marked.sentence.tree].append(item)
    groups = list(by_tree.values())
    torch.manual_seed(seed)
    network = Convolution(slots, words.words, trees)
    with torch.no_grad():
        network.words.weight.copy_(_standardised(words.vectors))
        for kind in slots:
            network.get_parameter(f"networks.{kind}.output.bias")[1::2] = PRIOR

    def loss_of(batch: list[list[Labelled]], _: random.Random) -> Tensor:
        parts = [[item for group in batch for item in group if item.marked.type == kind] for kind in slots]
        return torch.stack([_loss(network, part) for part in parts if part]).sum() / schedule.batch

    schedule = Schedule(epochs, seed, head_rate=RATE, batch=1000)
    network.to(choose_device(settings))
    fit(network, groups, [len(group[0].targets) for group in groups], loss_of, schedule, out / "cnn.checkpoint")
    save_weights(out / FILE, network.state_dict(), network.config)


def _standardised(vectors: np.ndarray) -> Tensor:
    """With mean 0 and deviation 1. Unknown words get the mean of the last tenth, in most files the rarest."""
    rows = np.vstack([vectors, vectors[len(vectors) * 9 // 10 :].mean(0)]) - vectors.mean(0)
    return torch.from_numpy(rows / (rows.std() or 1))


def _loss(network: Convolution, batch: list[Labelled]) -> Tensor:
    """The log-softmax loss, written on the log-odds so that a coarse place slot can sum those of its levels."""
    kind = batch[0].marked.type
    logits = network([item.marked for item in batch]).diff(dim=2)[..., 0]
    levels = [list(map(network.slots[kind].index, COARSE_SLOTS[slot])) for slot in of_type(list(COARSE_SLOTS), kind)]
    logits = torch.column_stack([logits, *(logits[:, columns].logsumexp(1) for columns in levels)])
    targets = on_device(np.vstack([item.targets for item in batch], dtype=np.float32), logits.device)
    weights = on_device(np.vstack([item.weights for item in batch], dtype=np.float32), logits.device)
    weights = weights * (1 + (POSITIVE_WEIGHT - 1) * targets)
    return functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
