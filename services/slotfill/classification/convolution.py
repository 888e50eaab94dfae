"""The paper's convolutional network. Each slot has its own; those of one entity type lie side by side in one layer."""

import re
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slotfill.classification.descriptors import TYPES, descriptors, tag_numbers
from slotfill.classification.marked import Marked
from slotfill.core.passages import Sentence
from slotfill.neural.pieces import joined, on_device

WORD_WIDTH, TYPE_WIDTH, TREE_WIDTH, WINDOW, HIDDEN = 50, 6, 15, 5, 30
FIXED_WIDTH = WORD_WIDTH + TYPE_WIDTH + 2  # of a word's input, less its tree vector
NODE_WIDTH = 2 * TYPE_WIDTH + 2
MARK_VALUES = {"O": 0.0, "B": 3.5, "I": 4.0, "E": 4.5, "S": 5.0}  # one number must stand out among 73
EDGE_VALUE = 0.5  # of each step up or down
PAIRS_AT_ONCE = {"cpu": 2048, "cuda": 1 << 20}  # of word and node; on a CPU, what its cache holds

_DIGIT, _DIGITS = re.compile(r"\d"), re.compile(r"\d+")


def word_shape(word: str) -> str:
    """In lower case, with every digit a zero."""
    return _DIGIT.sub("0", word.lower())


class SlotNetworks(nn.Module):
    """The learnt layers of several slots."""

    def __init__(self, slots: int, trees: bool) -> None:
        super().__init__()
        self.tree = nn.Linear(NODE_WIDTH, slots * TREE_WIDTH) if trees else None
        # One convolution over 73 inputs, in two parts: what all slots read, and each slot's own tree vector.
        self.over_words = nn.Conv1d(FIXED_WIDTH, slots * HIDDEN, WINDOW)
        self.over_trees = (
            nn.Conv1d(slots * TREE_WIDTH, slots * HIDDEN, WINDOW, groups=slots, bias=False) if trees else None
        )
        self.output = nn.Conv1d(slots * HIDDEN, slots * 2, 1, groups=slots)

    def tree_vectors(self, nodes: Tensor) -> Tensor:
        """From words by nodes by inputs: the linear layer's maximum over the nodes.

        The winning nodes are found first, so that training need keep no other.
        """
        assert self.tree is not None
        words, count, _ = nodes.shape
        with torch.no_grad():
            parts = nodes.split(max(1, PAIRS_AT_ONCE[nodes.device.type] // count))
            images = (functional.linear(part, self.tree.weight)[:, None].permute(0, 3, 1, 2) for part in parts)
            winners = torch.cat(
                [functional.max_pool2d(i, (1, count), return_indices=True)[1].flatten(1) for i in images]
            )
        rows = winners + count * torch.arange(words, device=nodes.device)[:, None]
        chosen = nodes.view(-1, NODE_WIDTH).index_select(0, rows.flatten()).view(words, -1, NODE_WIDTH)
        return (chosen * self.tree.weight).sum(2) + self.tree.bias


class Convolution(nn.Module):
    def __init__(self, slots: dict[str, list[str]], words: list[str], trees: bool = True) -> None:
        super().__init__()
        self.config = {"slots": slots, "words": words, "trees": trees}
        self.slots = slots
        self._rows = {word: row for row, word in enumerate(words)}
        self.words = _fixed(len(words) + 1, WORD_WIDTH)  # the last is any other word
        self.tags, self.node_types, self.pivot_types = (_fixed(TYPES, TYPE_WIDTH) for _ in range(3))
        self.networks = nn.ModuleDict({kind: SlotNetworks(len(names), trees) for kind, names in slots.items()})

    def forward(self, batch: Sequence[Marked]) -> Tensor:
        """For sentences of one entity type: words by slots by the log-probabilities of "no" and "yes"."""
        network, device = self.networks[batch[0].type], self.words.weight.device
        assert isinstance(network, SlotNetworks)
        sizes = [len(marked.marks) for marked in batch]
        # The sentences lie end to end, with a margin of zeros before and after each.
        margin = WINDOW // 2
        places = on_device(np.arange(sum(sizes)) + margin * np.repeat(np.arange(len(batch)), sizes), device)

        def padded(rows: Tensor) -> Tensor:
            line = rows.new_zeros(sum(sizes) + margin * (len(batch) + 1), rows.shape[1])
            return line.index_copy(0, places + margin, rows).T

        hidden = network.over_words(padded(self._word_inputs(batch)))
        if network.over_trees:
            # A sentence that several queries read has its tree vectors made once.
            sentences = {marked.sentence.tree: marked.sentence for marked in batch}
            vectors = network.tree_vectors(self._node_inputs(list(sentences.values())))
            of_tree = dict(zip(sentences, vectors.split([len(sentence.words) for sentence in sentences.values()])))
            hidden = hidden + network.over_trees(padded(torch.cat([of_tree[marked.sentence.tree] for marked in batch])))
        logits = network.output(hidden.sigmoid()).T.index_select(0, places)
        return logits.view(len(places), -1, 2).float().log_softmax(2)

    def _word_inputs(self, batch: Sequence[Marked]) -> Tensor:
        device = self.words.weight.device
        rows = joined([list(map(self.row_of, marked.sentence.words)) for marked in batch], device)
        tags = joined([tag_numbers(marked.sentence) for marked in batch], device)
        numbers = [
            (word[0].isupper(), MARK_VALUES[mark]) for m in batch for word, mark in zip(m.sentence.words, m.marks)
        ]
        flags = on_device(np.array(numbers, np.float32), device).to(self.words.weight.dtype)
        return torch.cat([self.words(rows), self.tags(tags), flags], 1)

    def row_of(self, word: str) -> int:
        """Vector files differ over numbers: GloVe has "1961", ours "0000" and SENNA's "0"."""
        rows, word = self._rows, word.lower()
        if word in rows:
            return rows[word]
        return rows.get(word_shape(word), rows.get(_DIGITS.sub("0", word), len(rows)))

    def _node_inputs(self, sentences: Sequence[Sentence]) -> Tensor:
        described = list(map(descriptors, sentences))
        # A smaller tree repeats its nodes, which leaves their maximum as it is.
        nodes = np.arange(max(part.shape[1] for part in described))
        parts = on_device(np.vstack([part.take(nodes, 1, mode="wrap") for part in described]), self.words.weight.device)
        node_types, pivot_types = self.node_types(parts[..., 0].int()), self.pivot_types(parts[..., 1].int())
        return torch.cat([node_types, pivot_types, parts[..., 2:].to(node_types.dtype) * EDGE_VALUE], 2)


def _fixed(rows: int, width: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.randn(rows, width))
