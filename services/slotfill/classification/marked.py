"""What the paper's classifiers read, a sentence with the entity marked in it, and how their scores become spans."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from slotfill.core.passages import Candidate, Passage, Sentence
from slotfill.core.records import EntityType, Query

MARKS = "OBIES"


@dataclass(frozen=True, slots=True)
class Marked:
    type: EntityType
    sentence: Sentence
    marks: str  # one of `MARKS` for each word


def marked_sentences(query: Query, passage: Passage) -> dict[int, Marked]:
    """The passage's sentences that mention the entity, by index. Nothing in the others speaks of the query."""
    return {
        index: Marked(query.type, sentence, "".join(marks))
        for index, (sentence, marks) in enumerate(zip(passage.sentences, passage.mention_tags()))
        if set(marks) - {"O"}
    }


def classify_marked(
    passages: Sequence[tuple[Query, Passage]],
    slots: Mapping[str, Sequence[str]],
    score: Callable[[list[Marked]], list[np.ndarray]],
    least: float,
) -> list[list[Candidate]]:
    """Each passage's candidates. `score` gives sentences of one entity type their words by that type's slots."""
    found: list[list[Candidate]] = [[] for _ in passages]
    places = [(at, *item) for at, pair in enumerate(passages) for item in marked_sentences(*pair).items()]
    for kind, names in slots.items():
        own = [place for place in places if place[2].type == kind]
        for (at, index, _), scores in zip(own, score([marked for _, _, marked in own])):
            for slot, first, stop, mean in runs(scores, least):
                found[at].append(Candidate(names[slot], index, first, stop, mean))
    return found


def runs(scores: np.ndarray, least: float) -> Iterator[tuple[int, int, int, float]]:
    """Each run of words that score at least `least` in a column: the column, the span, and the mean score."""
    above = np.zeros((scores.shape[1], len(scores) + 2), bool)
    above[:, 1:-1] = (scores >= least).T
    columns, edges = np.nonzero(above[:, 1:] != above[:, :-1])
    for column, first, stop in zip(columns[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist()):
        yield column, first, stop, sum(scores[first:stop, column].tolist()) / (stop - first)
