"""Trees as sequences of tags: the tetra-tagging of Kitaev and Klein (2020).

Once a tree is made binary, each word and each gap between words is one node. Its tag says whether that node is a left
or a right child, and names the phrases that it stands for, outermost first: "L S VP". Tags alternate: word, gap, word.
"""

from collections.abc import Sequence

import numpy as np

from slotfill.core.trees import Tree, escape

LEFT, RIGHT = "L", "R"
DEEPEST = 12  # unfinished subtrees at once; English prose needs about six


def tetratags(tree: Tree) -> list[str]:
    """The tags of a tree, less its root."""
    children: list[list[int]] = [[] for _ in tree.labels]
    for node, parent in enumerate(tree.parents[1:], 1):
        children[parent].append(node)
    tags = [RIGHT] * (2 * len(tree.words) - 1)  # the nodes that making it binary adds are right children
    pending = [(0, LEFT)]
    while pending:
        node, tag = pending.pop()
        below = children[node]
        if node and below:
            tag += " " + tree.labels[node]
        if len(below) == 1:
            pending.append((below[0], tag))
        elif below:
            tags[2 * tree.stops[below[0]] - 1] = tag
            pending += [*((child, LEFT) for child in below[:-1]), (below[-1], RIGHT)]
        else:
            tags[2 * tree.firsts[node]] = tag
    return tags


def bracketed(words: Sequence[str], parts_of_speech: Sequence[str], tags: Sequence[str]) -> str:
    """The tree that a well-formed sequence of tags stands for."""
    leaves = [f"({tag} {escape(word)})" for word, tag in zip(words, parts_of_speech)]
    firsts: list[int] = []  # of each unfinished subtree
    unclosed: list[int] = []
    for position, tag in enumerate(tags):
        side, *phrases = tag.split()
        word, opening = position // 2, "".join(f"({phrase} " for phrase in phrases)
        if position % 2:
            leaves[firsts[-1]] = opening + leaves[firsts[-1]]
            unclosed[-1] += len(phrases)
            if side == RIGHT:
                firsts.pop()
                unclosed[-2:] = [sum(unclosed[-2:])]
        elif side == LEFT:
            leaves[word] = opening + leaves[word] + ")" * len(phrases)
            firsts.append(word)
            unclosed.append(0)
        else:
            leaves[word] = opening + leaves[word] + ")" * (len(phrases) + unclosed[-1])
            unclosed[-1] = 0
    return f"(ROOT {' '.join(leaves)})"


def best_sides(gains: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
    """Which nodes are right children, in the best choice that makes a tree.

    `gains[sequence, position]` is how much better "right" scores than "left". A left word starts a subtree and a right
    gap joins two; there must be one at all times, and just one at the end.
    """
    count, longest = gains.shape
    best = np.full((count, DEEPEST + 2), -np.inf)  # by the number of subtrees, with a barred column on either side
    best[:, 1] = 0
    right = np.zeros((longest, count, DEEPEST + 2), bool)
    for position in range(1, longest):
        as_left, as_right = (best[:, 1:-1], best[:, 2:]) if position % 2 else (best[:, :-2], best[:, 1:-1])
        as_right = as_right + gains[:, position, None]
        right[position, :, 1:-1] = as_right > as_left
        best[:, 1:-1] = np.maximum(as_left, as_right)
    sides = np.zeros(gains.shape, bool)
    rows, depth, ends = np.arange(count), np.ones(count, int), np.array(lengths)
    for position in range(longest - 1, 0, -1):
        sides[:, position] = side = right[position, rows, depth]
        depth += (position < ends) * (side + position % 2 - 1)
    return sides
