"""Part-of-speech tags and constituency trees: a small encoder that labels each word and the gap after it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from cachetools import LRUCache
from torch import Tensor, nn
from torch.nn import functional

from slotfill.annotation.tetratags import RIGHT, best_sides, bracketed
from slotfill.core.passages import Sentence
from slotfill.core.settings import Settings
from slotfill.neural.encoder import WIDTH, Dropout, Encoder
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import infer, load_network

FILE = "syntax.safetensors"
CACHED_WORDS = 500_000

Syntax = tuple[tuple[str, ...], str]  # tags and tree


class SyntaxNetwork(nn.Module):
    def __init__(self, layers: int, tags: list[str], nodes: list[str]) -> None:
        super().__init__()
        self.tags, self.nodes = tags, nodes
        self.encoder = Encoder(layers)
        self.context = nn.Linear(3 * WIDTH, WIDTH)
        self.dropout = Dropout()
        self.tag = nn.Linear(WIDTH, len(tags))
        self.node = nn.Linear(WIDTH, 2 * len(nodes))

    def forward(self, sequences: Sequence[Pieces]) -> tuple[Tensor, Tensor]:
        """Logits of each word's part of speech, and of the tetra-tags of each word and of the gap after it."""
        states, packing = self.encoder(sequences)
        firsts = packing.rows([sequence.heads for sequence in sequences])
        nexts = packing.rows([[*sequence.heads[1:], len(sequence.ids) - 1] for sequence in sequences])
        # A word's first and last pieces, and the start of the next word.
        around = states[torch.stack([firsts, nexts - 1, nexts], 1)].flatten(1)
        words = self.dropout(functional.gelu(self.context(around))) + states[firsts]
        return self.tag(words), self.node(words).view(-1, len(self.nodes))

    def analyse(self, sentences: Sequence[Sentence]) -> list[Syntax]:
        items = [(sentence.words, Pieces.of([sentence])) for sentence in sentences]
        return infer(self._analyse_batch, items, [len(pieces.ids) for _, pieces in items], self)

    def _analyse_batch(self, batch: list[tuple[tuple[str, ...], Pieces]]) -> list[Syntax]:
        tag_logits, node_logits = self([pieces for _, pieces in batch])
        sizes = np.array([2 * len(words) for words, _ in batch])
        real = np.arange(sizes.max()) < sizes[:, None]
        logits = node_logits.float().cpu().numpy()
        is_right = np.array([node.startswith(RIGHT) for node in self.nodes])
        gains = np.zeros(real.shape)
        gains[real] = logits[:, is_right].max(1) - logits[:, ~is_right].max(1)
        sides = best_sides(gains, (sizes - 1).tolist())[real]
        nodes = [self.nodes[node] for node in np.where(is_right == sides[:, None], logits, -np.inf).argmax(1)]
        tags = [self.tags[tag] for tag in tag_logits.argmax(1).tolist()]
        results = []
        for (words, _), stop, size in zip(batch, sizes.cumsum(), sizes):
            own = tuple(tags[(stop - size) // 2 : stop // 2])
            results.append((own, bracketed(words, own, nodes[stop - size : stop - 1])))
        return results


class Parser:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._known: LRUCache[object, Syntax] = LRUCache(CACHED_WORDS, lambda syntax: 10 + len(syntax[0]))

    @cached_property
    def _network(self) -> SyntaxNetwork:
        return load_network(SyntaxNetwork, FILE, self._settings)

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The same sentences with their tags and trees. The network reads a sentence once."""
        keys = [(sentence.text, sentence.words) for sentence in sentences]
        known = {key: self._known[key] for key in keys if key in self._known}
        fresh = {key: sentence for key, sentence in zip(keys, sentences) if key not in known and sentence.words}
        for key, syntax in zip(fresh, self._network.analyse(list(fresh.values()))):
            known[key] = self._known[key] = syntax
        return [
            replace(sentence, tags=known[key][0], tree=known[key][1]) if sentence.words else sentence
            for key, sentence in zip(keys, sentences)
        ]
