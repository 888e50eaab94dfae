"""The paper's tree features: how each node of a sentence's tree looks from each word."""

import numpy as np
from cachetools import LRUCache, cached

from slotfill.core.errors import InputError
from slotfill.core.passages import Sentence
from slotfill.core.trees import read_trees

# The Penn Treebank's labels; number 0 is any other. Model files hold these numbers, so only ever add at the end.
_LABELS = """ROOT ADJP ADVP CONJP FRAG INTJ LST NAC NML NP NX PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP VP WHADJP
    WHADVP WHNP WHPP X CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB
    VBD VBG VBN VBP VBZ WDT WP WP$ WRB HYPH -LRB- -RRB- `` '' , . : $"""
TYPE_NUMBERS = {label: number for number, label in enumerate(_LABELS.split(), 1)}
TYPES = 128  # room for them
FARTHEST = 63  # edges; longer paths count as this
CACHED_BYTES = 200_000_000


def tag_numbers(sentence: Sentence) -> list[int]:
    return [TYPE_NUMBERS.get(tag, 0) for tag in sentence.tags]


def descriptors(sentence: Sentence) -> np.ndarray:
    """Words by nodes by four bytes: the node's type, the pivot's type, edges up to the pivot and down to the node."""
    found = describe_tree(sentence.tree)
    if len(found) != len(sentence.words):
        raise InputError(f"The tree of {sentence.text[:60]!r} has {len(found)} leaves for {len(sentence.words)} words.")
    return found


@cached(LRUCache(CACHED_BYTES, lambda array: 200 + array.nbytes))
def describe_tree(brackets: str) -> np.ndarray:
    tree = next(read_trees(brackets, f"The parse {brackets[:60]!r}"), None)
    if tree is None:
        return np.zeros((0, 0, 4), np.uint8)
    nodes, firsts, stops = np.arange(len(tree.labels)), np.array(tree.firsts), np.array(tree.stops)
    # above[a, b]: b is a or one of its ancestors, which come before it.
    above = (nodes <= nodes[:, None]) & (firsts[:, None] < stops)
    levels = above.sum(1)
    over_words = above[tree.leaves]
    shared = (over_words.astype(np.float32) @ above.T.astype(np.float32)).astype(np.intp)  # the pivot's level
    paths = np.nonzero(over_words)[1]  # each word's ancestors from the root down, word after word
    own = levels[tree.leaves, None]
    pivots = paths[own.cumsum(0) - own + shared - 1]
    types = np.array([TYPE_NUMBERS.get(label, 0) for label in tree.labels], np.uint8)
    found = np.empty((*shared.shape, 4), np.uint8)
    found[..., 0], found[..., 1] = types, types[pivots]
    found[..., 2], found[..., 3] = np.minimum(own - shared, FARTHEST), np.minimum(levels - shared, FARTHEST)
    return found
