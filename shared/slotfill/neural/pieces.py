"""Words as the networks see them: uncased word pieces, with what lower-casing loses kept as a shape."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain

import numpy as np
import torch
from tokenizers import BertWordPieceTokenizer
from torch import Tensor

from slotfill.core.passages import Sentence
from slotfill.core.settings import SHIPPED_MODELS

UNKNOWN, OPENING, CLOSING = 100, 101, 102
MOST_PIECES = 5  # of one word: the rest say little and cost time
CASES = 6
SHAPES = 2 + 3 * CASES  # a marker, a later piece, or a word's case by how it joins the word before
_SPACED, _GLUED, _FIRST = 2, 2 + CASES, 2 + 2 * CASES
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


@cache
def _tokenizer() -> BertWordPieceTokenizer:
    return BertWordPieceTokenizer(str(SHIPPED_MODELS / "vocab.txt"), lowercase=True)


def letter_case(word: str) -> int:
    """0 lower, 1 Title, 2 UPPER, 3 miXed, 4 digits, 5 anything else."""
    if word.islower():
        return 0
    if word.istitle():
        return 1
    if word.isupper():
        return 2
    if word[0].isdigit():
        return 4
    return 3 if word[0].isalpha() else 5


def word_pieces(word: str) -> tuple[int, ...]:
    if word.isascii() and word.isalnum() and (whole := _tokenizer().token_to_id(word.lower())):
        return (whole,)  # a look-up is many times quicker than encoding
    plain = word.translate(_PLAIN_QUOTES)
    return tuple(_tokenizer().encode(plain, add_special_tokens=False).ids[:MOST_PIECES]) or (UNKNOWN,)


@lru_cache(maxsize=100_000)
def _encoded(word: str) -> tuple[tuple[int, ...], int, tuple[int, ...]]:
    """A word's pieces, its letter case, and the shapes of its later pieces."""
    pieces = word_pieces(word)
    return pieces, letter_case(word), (1,) * (len(pieces) - 1)


@dataclass(frozen=True, slots=True)
class Pieces:
    """One sequence for an encoder."""

    ids: list[int]
    shapes: list[int]
    heads: list[int]  # the first piece of each word

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Pieces":
        ids, shapes, heads = [OPENING], [0], []
        for sentence in sentences:
            for index, (pieces, case, later) in enumerate(map(_encoded, sentence.words)):
                heads.append(len(ids))
                ids += pieces
                shapes.append((_FIRST if not index else _SPACED if sentence.spaced(index) else _GLUED) + case)
                shapes += later
        return cls([*ids, CLOSING], [*shapes, 0], heads)


def joined(rows: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    """Lists of numbers end to end, on the device."""
    return on_device(np.fromiter(chain.from_iterable(rows), np.int64), device)


def on_device(array: np.ndarray, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor
