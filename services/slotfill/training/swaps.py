"""Swaps the names in training text, so that a network learns contexts rather than names."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from slotfill.annotation.lexicon import given_names
from slotfill.core.names import fold
from slotfill.core.passages import Sentence
from slotfill.neural.pieces import word_pieces


class NameSwapper:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        pools = defaultdict(set)
        for word, kind in _swappable(sentences):
            pools[kind].add(word)
        self._pools = {kind: sorted(words) for kind, words in pools.items()}

    def swapped(self, sentences: Sequence[Sentence], chance: random.Random) -> list[Sentence]:
        """The sentences with each such word replaced throughout by another of its kind."""
        swaps = {word: chance.choice(self._pools[kind]) for word, kind in _swappable(sentences)}
        return [replace(s, words=tuple(swaps.get(word, word) for word in s.words)) for s in sentences]


def _swappable(sentences: Iterable[Sentence]) -> Iterator[tuple[str, str]]:
    """Given names by sex, surnames, and the coined words in organisations' names."""
    for sentence in sentences:
        for name in sentence.names:
            for index in range(name.first, name.stop):
                word = sentence.words[index]
                if not (word.istitle() and word.isalpha() and len(word) > 2):
                    continue
                if name.type == "PER" and index == name.first and fold(word) in given_names():
                    yield word, given_names()[fold(word)]
                elif name.type == "PER" and index == name.stop - 1 > name.first:
                    yield word, "surname"
                elif name.type == "ORG" and len(word_pieces(word)) > 1:
                    yield word, "brand"
