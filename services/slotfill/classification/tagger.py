"""The slot tagger: an encoder whose lower blocks read the text and whose upper blocks read it for one entity."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
import torch
from torch import Tensor, nn

from slotfill.core.names import name_words
from slotfill.core.passages import NAME_TAGS, MentionKind, Passage
from slotfill.core.records import Query
from slotfill.neural.dense import Dense
from slotfill.neural.encoder import WIDTH, Dropout, Encoder, feature_embedding
from slotfill.neural.packing import Packing
from slotfill.neural.pieces import Pieces, on_device

_KINDS = (None, "exact", *get_args(MentionKind))
_DISTANCES = np.array([-40, -24, -14, -8, -5, -3, -2, -1, 0, 1, 2, 3, 4, 6, 9, 15, 25, 41])


@dataclass(frozen=True, slots=True)
class View:
    """A passage as one entity sees it."""

    text: int  # which sequence of the batch holds the passage
    first: int  # the passage's first word in that sequence
    features: np.ndarray  # three rows over the passage's words: mention kind, distance to a mention, name tag


def view_features(query: Query, passage: Passage) -> np.ndarray:
    sizes = [len(sentence.words) for sentence in passage.sentences]
    starts, words = np.cumsum([0, *sizes]), np.arange(sum(sizes))
    kinds = np.zeros(len(words), np.int64)
    for mention in passage.mentions:
        text = passage.sentences[mention.sentence].clean(mention.first, mention.stop)
        kind = "exact" if mention.kind == "name" and name_words(text) == name_words(query.name) else mention.kind
        kinds[starts[mention.sentence] + mention.first : starts[mention.sentence] + mention.stop] = _KINDS.index(kind)
    sure = np.flatnonzero((kinds > 0) & (kinds != _KINDS.index("possible")))
    nearest = sure[np.abs(words[:, None] - sure).argmin(1)] if len(sure) else words
    sentence_of = np.repeat(np.arange(len(sizes)), sizes)
    distances = 2 * np.searchsorted(_DISTANCES, words - nearest, "right") + np.isin(sentence_of, sentence_of[sure])
    names = [tag for sentence in passage.sentences for tag in sentence.name_tags()]
    return np.stack([2 * kinds + (query.type == "ORG"), distances, names])


class Tagger(nn.Module):
    def __init__(self, slots: Sequence[str], layers: int = 12, shared: int = 6) -> None:
        super().__init__()
        self.slots, self.shared = list(slots), shared
        self.encoder = Encoder(layers)
        self.kinds = feature_embedding(2 * len(_KINDS), 0.15)
        self.distances = feature_embedding(2 * len(_DISTANCES) + 2, 0.03)
        self.names = feature_embedding(NAME_TAGS, 0.03)
        self.late_kinds = feature_embedding(2 * len(_KINDS), 0.05)
        self.dropout = Dropout()
        self.window = Dense(3 * WIDTH, WIDTH, gelu=True)
        self.score = nn.Linear(WIDTH, len(slots))
        self.link = nn.Linear(WIDTH, 1)
        nn.init.constant_(self.score.bias, -6)

    @property
    def config(self) -> dict[str, object]:
        return {"slots": self.slots, "layers": len(self.encoder.blocks), "shared": self.shared}

    def drop_blocks(self, indexes: Collection[int]) -> None:
        self.encoder.blocks = nn.ModuleList(b for index, b in enumerate(self.encoder.blocks) if index not in indexes)
        self.shared -= sum(index < self.shared for index in indexes)

    def forward(self, texts: Sequence[Pieces], views: Sequence[View]) -> tuple[Tensor, Tensor]:
        """For each word of each view, logits that it fills each slot, and that it goes on from the word before.

        The upper blocks keep one piece of each word, between the text's opening and closing markers.
        """
        states, below = self.encoder(texts, self.shared)
        device, sizes = states.device, [view.features.shape[1] for view in views]
        rows = [
            below.starts[view.text] + np.array([0, *text.heads[view.first : view.first + size], len(text.ids) - 1])
            for view, size in zip(views, sizes)
            for text in [texts[view.text]]
        ]
        above, marker = Packing([size + 2 for size in sizes], device), np.zeros((3, 1), np.int64)
        features = np.hstack([part for view in views for part in (marker, view.features, marker)])
        kinds, distances, names = on_device(features, device)[:, above.filled]
        states = states.index_select(0, on_device(np.hstack(rows), device)[above.filled])
        states = states + self.kinds(kinds) + self.distances(distances) + self.names(names)
        for block in self.encoder.blocks[self.shared :]:
            states = block(states, above)
        states = self.dropout(states + self.late_kinds(kinds))
        words = above.rows([range(1, size + 1) for size in sizes])
        windows = torch.cat([states.index_select(0, words + step) for step in (-1, 0, 1)], 1)
        hidden = self.window(windows)
        return self.score(hidden).float(), self.link(hidden).float()[:, 0]
