"""The default classifier: one pass of the tagger answers every slot."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import ClassVar

import numpy as np

from slotfill.classification.tagger import Tagger, View, view_features
from slotfill.core.passages import Candidate, Layer, Passage
from slotfill.core.records import Query
from slotfill.core.settings import Settings
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import infer, load_network

FILE = "transformer.safetensors"
LEAST_LINK, ALIKE = 0.65, 0.45
LEAST_SCORE = 0.05  # of a candidate


class Transformer:
    requires: ClassVar[tuple[Layer, ...]] = ()
    files: ClassVar[tuple[str, ...]] = (FILE,)

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def tagger(self) -> Tagger:
        return load_network(Tagger, FILE, self._settings)

    @property
    def slots(self) -> list[str]:
        return self.tagger.slots

    def classify(self, passages: Sequence[tuple[Query, Passage]]) -> list[list[Candidate]]:
        def predict(batch: list[int]) -> list[tuple[np.ndarray, np.ndarray]]:
            # Queries that read the same passage share the lower blocks.
            shared = {keys[index]: pieces[keys[index]] for index in batch}
            order = {key: at for at, key in enumerate(shared)}
            views = [View(order[keys[index]], 0, features[index]) for index in batch]
            scores, links = (logits.sigmoid().cpu().numpy() for logits in self.tagger(list(shared.values()), views))
            cuts = np.cumsum([view.features.shape[1] for view in views])[:-1]
            return list(zip(np.split(scores, cuts), np.split(links, cuts)))

        # Python's share stays out of `predict`, where it would hold the interpreter from the other batches' threads.
        features = [view_features(*pair) for pair in passages]
        keys = [tuple(sentence.text for sentence in passage.sentences) for _, passage in passages]
        pieces = {key: Pieces.of(passage.sentences) for key, (_, passage) in dict(zip(keys, passages)).items()}
        order = sorted(range(len(keys)), key=keys.__getitem__)
        found = dict(zip(order, infer(predict, order, [len(pieces[keys[index]].ids) for index in order], self.tagger)))
        return [list(self._candidates(*pair, *found[index])) for index, pair in enumerate(passages)]

    def _candidates(self, query: Query, passage: Passage, scores: np.ndarray, links: np.ndarray) -> Iterator[Candidate]:
        """Linked words make a span, which scores the mean of its words."""
        openings = [0, *accumulate(len(sentence.words) for sentence in passage.sentences)]
        # Two words that both look like one slot's fill need less of a link.
        breaks = np.ones(len(links) + 1, bool)
        breaks[1:-1] = links[1:] < LEAST_LINK - ALIKE * np.minimum(scores[1:], scores[:-1]).max(1)
        breaks[openings] = True
        cuts = np.flatnonzero(breaks)
        means = np.add.reduceat(scores, cuts[:-1]) / np.diff(cuts)[:, None]
        for at in np.flatnonzero(means >= LEAST_SCORE).tolist():
            span, slot = divmod(at, len(self.slots))
            if self.slots[slot].startswith(query.type.lower()):
                sentence = bisect_right(openings, cuts[span]) - 1
                first, stop = (cuts[span : span + 2] - openings[sentence]).tolist()
                yield Candidate(self.slots[slot], sentence, first, stop, float(means[span, slot]))
