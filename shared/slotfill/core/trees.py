"""Constituency trees, read from the Penn Treebank's brackets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from slotfill.core.errors import InputError

_PART = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\))|\S")


@dataclass(frozen=True, slots=True)
class Tree:
    """Nodes in reading order, parents before children. A word is one node, labelled with its part-of-speech tag."""

    labels: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)  # -1 for the root
    firsts: list[int] = field(default_factory=list)  # each node's span of words
    stops: list[int] = field(default_factory=list)
    leaves: list[int] = field(default_factory=list)  # each word's node
    words: list[str] = field(default_factory=list)

    @property
    def tags(self) -> list[str]:
        return [self.labels[leaf] for leaf in self.leaves]


def escape(word: str) -> str:
    """A word as it can stand between brackets."""
    return "_".join(word.replace("(", "-LRB-").replace(")", "-RRB-").split()) or "_"


def read_trees(text: str, source: str) -> Iterator[Tree]:
    """The trees of a text. `source` names it in the message if one is malformed."""

    def malformed(at: int, cause: str) -> InputError:
        line = text.count("\n", 0, at) + 1
        return InputError(f"{source}, line {line}: malformed tree: {cause}.")

    tree, node, opened = Tree(), -1, 0
    for part in _PART.finditer(text):
        tag, word, phrase, closing = part.groups()
        if closing and node >= 0:
            if tree.firsts[node] == len(tree.words):
                raise malformed(part.start(), "a phrase has no words")
            tree.stops[node], node = len(tree.words), tree.parents[node]
        elif word or phrase is not None:
            opened = opened if tree.labels else part.start()
            tree.labels.append(tag or phrase or "ROOT")
            tree.parents.append(node)
            tree.firsts.append(len(tree.words))
            tree.stops.append(len(tree.words) + 1)
            if word:
                tree.leaves.append(len(tree.labels) - 1)
                tree.words.append(word.replace("-LRB-", "(").replace("-RRB-", ")"))
            else:
                node = len(tree.labels) - 1
        else:
            raise malformed(part.start(), f"{text[part.start() : part.start() + 20].split()[0]!r} is out of place")
        if node < 0:
            yield tree
            tree = Tree()
    if node >= 0:
        raise malformed(opened, "a bracket is never closed")
