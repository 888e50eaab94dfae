"""A classifier of your own: takes the noun phrase beside a person's name for their title.

PYTHONPATH=examples/appositives slotfill run --classifier appositives:Appositives ...
pip install ./examples/appositives && slotfill run --classifier appositives ...
"""

from collections.abc import Iterator, Sequence

from slotfill.core.passages import Candidate, Passage
from slotfill.core.records import Query
from slotfill.core.settings import Settings
from slotfill.core.trees import read_trees


class Appositives:
    requires = ("tags", "trees")  # annotation parses only for a classifier that asks
    files = ()  # model files, found by `settings.model_file`; their digest is the classifier's version
    threshold = 0.5  # optional: the score from which a candidate is worth reporting

    def __init__(self, settings: Settings) -> None:
        """Keep this cheap, and load any model at the first call."""

    def classify(self, passages: Sequence[tuple[Query, Passage]]) -> list[list[Candidate]]:
        return [list(titles(passage)) if query.type == "PER" else [] for query, passage in passages]


def titles(passage: Passage) -> Iterator[Candidate]:
    """In "Ines Varga, a marine engineer, ...", the innermost noun phrase after the comma."""
    for mention in passage.mentions:
        sentence = passage.sentences[mention.sentence]
        if mention.kind == "name" and sentence.words[mention.stop : mention.stop + 1] == (",",):
            tree, first = next(read_trees(sentence.tree, "the parser")), mention.stop + 1
            stops = [stop for *node, stop in zip(tree.labels, tree.firsts, tree.stops) if node == ["NP", first]]
            if stops and sentence.tags[min(stops) - 1] == "NN":
                yield Candidate("per:title", mention.sentence, first, min(stops), 0.8)
