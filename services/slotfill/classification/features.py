"""The paper's Boolean features. Each is a number: its group, then what tells it from the rest of that group."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy import sparse

from slotfill.classification.descriptors import descriptors, tag_numbers
from slotfill.classification.marked import MARKS, Marked
from slotfill.neural.pieces import letter_case

TAG, WORD, MARK, CASE, NODE, OTHER_WORD, PLACED_WORD = (group << 48 for group in range(1, 8))
NO_FEATURE = 0
_PLACE = 1 << 24  # above the number of any word
_OWN_PLACE = 1 << 22


def word_features(marked: Marked, lexicon: Mapping[str, int], rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """A row of features for each word of a sentence, or each of `rows`. A word not in `lexicon` is NIL, number 0."""
    sentence = marked.sentence
    words = np.array([lexicon.get(word.lower(), 0) for word in sentence.words])
    marks, cases = list(map(MARKS.index, marked.marks)), list(map(letter_case, sentence.words))
    own = np.array([tag_numbers(sentence), words, marks, cases]).T[rows] + [TAG, WORD, MARK, CASE]
    nodes = descriptors(sentence)[rows].view("<u4")[..., 0].astype(np.int64) + NODE
    offsets = np.arange(len(words)) - np.arange(len(words))[rows, None]
    others = np.where(offsets, OTHER_WORD + words, NO_FEATURE)
    placed = np.where(offsets, PLACED_WORD + (_OWN_PLACE + offsets) * _PLACE + words, NO_FEATURE)
    features = np.sort(np.hstack([own, nodes, others, placed]), 1)
    features[:, 1:][features[:, 1:] == features[:, :-1]] = NO_FEATURE  # a feature is true once
    return features


def unit_vectors(features: Iterable[np.ndarray], kept: np.ndarray) -> sparse.csr_array:
    """Rows of features as vectors of length one, with a column for each of `kept`, which is sorted."""
    columns, counts = [], []
    for rows in features:
        places = np.searchsorted(kept, rows).clip(max=len(kept) - 1)
        found = kept[places] == rows
        columns.append(places[found].astype(np.int32))
        counts.append(found.sum(1))
    sizes = np.concatenate(counts)
    values, starts = np.repeat(sizes.clip(min=1) ** -0.5, sizes), np.append(0, sizes.cumsum()).astype(np.int32)
    return sparse.csr_array((values, np.concatenate(columns), starts), (len(sizes), len(kept)))
