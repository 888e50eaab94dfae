"""Word vectors for the `cnn`: read from a text file, or made from a corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from slotfill.annotation.segments import tokenise
from slotfill.classification.convolution import WORD_WIDTH, word_shape
from slotfill.core.errors import InputError

MOST_WORDS = 80_000
CONTEXT_WORDS = 5_000
LEAST_COUNT = 4
NEIGHBOURS = (-2, -1, 1, 2)


@dataclass(frozen=True, slots=True)
class WordVectors:
    words: list[str]  # in lower case
    vectors: np.ndarray


def read_vectors(path: Path) -> WordVectors:
    """GloVe's or word2vec's text format, a word and its numbers to a line; or SENNA's, with the words apart."""
    found: dict[str, np.ndarray] = {}
    listed: list[str] = []
    for row, (number, line) in enumerate(_lines(path)):
        fields = list(filter(None, line.replace("\t", " ").split(" ")))  # other spaces may be part of a word
        if row == 0 and fields[1:] == [str(WORD_WIDTH)]:
            continue  # word2vec's header
        if row == 0 and len(fields) == WORD_WIDTH and _numbers(fields) is not None:
            listed = _senna_words(path)
        word, *values = [*listed[row : row + 1], *fields]
        if len(values) != WORD_WIDTH or (vector := _numbers(values)) is None:
            raise InputError(f"{path}, line {number}: expected a word and {WORD_WIDTH} finite numbers.")
        if word == word.lower() or word.lower() not in found:
            found[word.lower()] = vector
    if not found:
        raise InputError(f"{path}: the file holds no vectors.")
    if listed and len(listed) != row + 1:
        raise InputError(f"{path}: {row + 1} vectors for the {len(listed)} words of words.lst.")
    return WordVectors(list(found), np.stack(list(found.values())))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from ((number, line.rstrip("\n")) for number, line in enumerate(file, 1) if line.strip())
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}.") from error


def _numbers(fields: list[str]) -> np.ndarray | None:
    try:
        vector = np.array(fields, np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None


def _senna_words(path: Path) -> list[str]:
    places = [path.with_name("words.lst"), path.absolute().parent.parent / "hash" / "words.lst"]
    for place in filter(Path.exists, places):
        return [line.strip() for _, line in _lines(place)]
    raise InputError(f"{path}, line 1: numbers without a word, and no words.lst beside the file or in ../hash.")


def write_vectors(vectors: WordVectors, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for word, vector in zip(vectors.words, vectors.vectors.tolist()):
            file.write(f"{word} {' '.join(f'{value:.4f}' for value in vector)}\n")


def make_vectors(texts: Iterable[str], seed: int = 0) -> WordVectors:
    """Factorise how much likelier than chance each word is beside each common word (PPMI).

    The window is narrow and keeps its order, so that, as in SENNA's vectors, words of a kind lie together.
    """
    numbers: dict[str, int] = {}
    parts = [np.array([numbers.setdefault(word, len(numbers)) for word in tokenise(text).words], int) for text in texts]
    stream = np.concatenate([np.zeros(0, int), *parts])
    shapes, counts = list(map(word_shape, numbers)), Counter[str]()
    for shape, count in zip(shapes, np.bincount(stream).tolist()):
        counts[shape] += count
    words = [word for word, count in counts.most_common(MOST_WORDS) if count >= LEAST_COUNT]
    if len(words) < WORD_WIDTH:
        raise InputError(f"The corpus is too small for word vectors: {len(words)} words occur {LEAST_COUNT} times.")
    ranks = {word: rank for rank, word in enumerate(words)}
    stream = np.array([ranks.get(shape, len(words)) for shape in shapes], np.int32)[stream]
    together = sparse.hstack([_neighbours(stream, step, len(words)) for step in NEIGHBOURS]).tocoo()
    of_word, of_context = together.sum(1), together.sum(0) ** 0.75
    chance = of_word[together.row] * of_context[together.col] / of_context.sum()
    together.data = np.log(together.data / chance).clip(min=0).astype(np.float32)
    left, strengths, _ = randomized_svd(
        normalize(together.tocsr()), WORD_WIDTH, n_iter=4, power_iteration_normalizer="QR", random_state=seed
    )
    return WordVectors(words, normalize(left * np.sqrt(strengths)))


def _neighbours(stream: np.ndarray, step: int, size: int) -> sparse.csr_array:
    """How often each word has each common word `step` places on."""
    beside = np.roll(stream, -step)
    kept = (stream < size) & (beside < CONTEXT_WORDS)
    return sparse.csr_array((np.ones(kept.sum(), np.float32), (stream[kept], beside[kept])), (size, CONTEXT_WORDS))
