"""Labelled examples as a tagger meets them, a text at a time, and its loss on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from slotfill.classification.tagger import View, view_features
from slotfill.core.passages import Sentence
from slotfill.core.slots import COARSE_SLOTS
from slotfill.neural.pieces import Pieces, on_device
from slotfill.training.examples import Example

MOST_WORDS = 260  # of a text whose examples share the lower blocks
POSITIVE_WEIGHT = 2.0
LINK_WEIGHT = 1.0
TAUGHT_WEIGHT = 0.5  # of the earlier model's opinion, where the record has none


@dataclass(frozen=True, slots=True)
class Group:
    """Examples from one text."""

    sentences: list[Sentence]
    examples: list[Example]
    views: list[View]
    taught: np.ndarray | None = None  # the earlier model's probabilities for each word of each view

    @property
    def cost(self) -> int:
        return (len(Pieces.of(self.sentences).ids) + sum(view.features.shape[1] for view in self.views)) // 2


def groups_of(examples: Sequence[Example]) -> Iterator[Group]:
    for _, of_record in groupby(examples, key=lambda example: id(example.record)):
        sentences: dict[int, Sentence] = {}
        members: list[Example] = []
        for example in sorted(of_record, key=lambda example: example.passage.sentences[0].start):
            own = {sentence.start: sentence for sentence in example.passage.sentences}
            if members and sum(len(sentence.words) for sentence in (sentences | own).values()) > MOST_WORDS:
                yield _group(sentences, members)
                sentences, members = {}, []
            sentences |= own
            members.append(example)
        yield _group(sentences, members)


def _group(sentences: dict[int, Sentence], examples: list[Example]) -> Group:
    starts = sorted(sentences)
    firsts = dict(zip(starts, accumulate((len(sentences[start].words) for start in starts), initial=0)))
    views = [View(0, firsts[e.passage.sentences[0].start], view_features(e.query, e.passage)) for e in examples]
    return Group([sentences[start] for start in starts], examples, views)


def views_of(batch: Sequence[Group]) -> list[View]:
    return [replace(view, text=text) for text, group in enumerate(batch) for view in group.views]


def _targets(group: Group, slots: list[str]) -> tuple[np.ndarray, np.ndarray]:
    parts = [example.targets([*slots, *COARSE_SLOTS]) for example in group.examples]
    targets, weights = np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts])
    weights *= 1 + (POSITIVE_WEIGHT - 1) * targets
    if group.taught is not None:
        known = group.taught.shape[1]
        own = [[[slot.startswith(e.query.type.lower()) for slot in slots[:known]]] for e in group.examples]
        unsure = np.repeat(np.vstack(own), [len(part[0]) for part in parts], 0) & (weights[:, :known] < 1)
        targets[:, :known][unsure], weights[:, :known][unsure] = group.taught[unsure], TAUGHT_WEIGHT
    return targets, weights


def _links(example: Example) -> np.ndarray:
    """For each word: 1 if it goes on with a fill, 0 if a fill starts there or has just ended, else -1."""
    links = np.full(sum(len(sentence.words) for sentence in example.passage.sentences) + 1, -1, np.float32)
    for label in sorted((label for label in example.labels if label.sure), key=lambda label: label.stop - label.first):
        links[label.first : label.stop + 1] = [0, *[1] * (label.stop - label.first - 1), 0]
    return links[:-1]


def labelled_loss(batch: list[Group], slots: list[str], scores: Tensor, link_scores: Tensor) -> Tensor:
    parts = [_targets(group, slots) for group in batch]
    targets, weights = (on_device(np.vstack(arrays), scores.device) for arrays in zip(*parts))
    links = on_device(np.hstack([_links(example) for group in batch for example in group.examples]), scores.device)
    coarse = [scores[:, [slots.index(level) for level in levels]].logsumexp(1) for levels in COARSE_SLOTS.values()]
    loss = functional.binary_cross_entropy_with_logits(
        torch.column_stack([scores, *coarse]), targets, weights, reduction="sum"
    )
    link_loss = functional.binary_cross_entropy_with_logits(
        link_scores, links.clamp(min=0), (links >= 0).float(), reduction="sum"
    )
    return (loss + LINK_WEIGHT * link_loss) / 1000
