"""Trains and scores the tagger and parser."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from slotfill.annotation.syntax import FILE, Parser, SyntaxNetwork
from slotfill.annotation.tetratags import LEFT, RIGHT, tetratags
from slotfill.core.settings import Settings
from slotfill.core.trees import Tree, read_trees
from slotfill.neural.hardware import choose_device
from slotfill.neural.pieces import UNKNOWN, Pieces, joined
from slotfill.neural.weights import save_weights
from slotfill.training.gum import Parsed, read_gum
from slotfill.training.loop import Schedule, fit
from slotfill.training.pretrained import load_pretrained

LAYERS = 6
HIDDEN_PIECES = 0.06  # the share that training hides, so that a small treebank is not learnt by heart
_NO_GAP = -100  # after the last word; cross-entropy ignores it


@dataclass(frozen=True, slots=True)
class SyntaxScores:
    """Fractions. Brackets are labelled phrases, without the root; punctuation counts."""

    words: int
    tagging: float
    precision: float
    recall: float
    f1: float


def train_syntax(gum: Path, out: Path, settings: Settings, epochs: int = 20, seed: int = 0) -> None:
    """Train on GUM's train split."""
    treebank = read_gum(gum, "train")
    sequences = [tetratags(parsed.tree) for parsed in treebank]
    tags = sorted({tag for parsed in treebank for tag in parsed.tree.tags})
    nodes = sorted({LEFT, RIGHT}.union(*sequences))
    items = [
        (Pieces.of([parsed.sentence]), list(map(tags.index, parsed.tree.tags)), [*map(nodes.index, sequence), _NO_GAP])
        for parsed, sequence in zip(treebank, sequences)
    ]
    device = choose_device(settings)
    torch.manual_seed(seed)
    network = SyntaxNetwork(LAYERS, tags, nodes)
    load_pretrained(network.encoder)

    def loss_of(batch: list[tuple[Pieces, list[int], list[int]]], chance: random.Random) -> Tensor:
        pieces, right_tags, right_nodes = zip(*batch)
        tag_logits, node_logits = network([_partly_hidden(sequence, chance) for sequence in pieces])
        tag_loss = functional.cross_entropy(tag_logits.float(), joined(right_tags, device))
        return tag_loss + 2 * functional.cross_entropy(node_logits.float(), joined(right_nodes, device))

    schedule = Schedule(epochs, seed, encoder_rate=5e-4, batch=800)
    fit(network.to(device), items, [len(item[0].ids) for item in items], loss_of, schedule, out / "syntax.checkpoint")
    save_weights(out / FILE, network.state_dict(), {"layers": LAYERS, "tags": tags, "nodes": nodes})


def _partly_hidden(pieces: Pieces, chance: random.Random) -> Pieces:
    return replace(pieces, ids=[UNKNOWN if chance.random() < HIDDEN_PIECES else piece for piece in pieces.ids])


def score_syntax(treebank: Sequence[Parsed], settings: Settings) -> SyntaxScores:
    """How well the parser does on the treebank's own sentences and words."""
    sentences = Parser(settings).parse([parsed.sentence for parsed in treebank])
    words = tagged = found = wanted = matched = 0
    for sentence, parsed in zip(sentences, treebank):
        words += len(sentence.words)
        tagged += sum(ours == theirs for ours, theirs in zip(sentence.tags, parsed.tree.tags))
        ours, theirs = _brackets(next(read_trees(sentence.tree, "the parser"))), _brackets(parsed.tree)
        found, wanted, matched = found + ours.total(), wanted + theirs.total(), matched + (ours & theirs).total()
    precision, recall, f1 = matched / max(found, 1), matched / max(wanted, 1), 2 * matched / max(found + wanted, 1)
    return SyntaxScores(words, tagged / words, precision, recall, f1)


def _brackets(tree: Tree) -> Counter[tuple[str, int, int]]:
    phrases = set(tree.parents) - {-1, 0}
    return Counter((tree.labels[node], tree.firsts[node], tree.stops[node]) for node in phrases)
