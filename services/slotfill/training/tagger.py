"""Trains the `transformer` classifier, afresh or on from an earlier model."""

import math
import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from slotfill.classification.tagger import Tagger, View, view_features
from slotfill.classification.transformer import FILE
from slotfill.core.errors import InputError
from slotfill.core.passages import Sentence
from slotfill.core.settings import Settings
from slotfill.core.slots import COARSE_SLOTS, SLOTS
from slotfill.neural.pieces import Pieces, on_device
from slotfill.neural.runtime import choose_device, infer, load_network
from slotfill.neural.weights import load_weights, save_weights
from slotfill.training.examples import Example, examples_of
from slotfill.training.loop import Schedule, fit
from slotfill.training.pretrained import load_pretrained
from slotfill.training.records import Record
from slotfill.training.swaps import NameSwapper

EPOCHS = 5
LEAST_STEPS = 70  # to learn a new slot
MOST_WORDS = 260  # of a text whose examples share the lower blocks
POSITIVE_WEIGHT = 2.0
LINK_WEIGHT = 1.0
TAUGHT_WEIGHT = 0.5  # of the earlier model's opinion, where the record has none
SWAPPED_SHARE = 0.5
HIDDEN_NAMES_SHARE = 0.15  # of views that see no name tags, as the recogniser is less sure on unseen text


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


def train_tagger(
    records: Sequence[Record],
    out: Path,
    settings: Settings,
    epochs: int = 0,
    seed: int = 0,
    *,
    go_on: bool = False,
    dropped: Collection[int] = (),
) -> None:
    """With `go_on`, start from the model in use, and hold to its answers on the slots that records leave open.

    Without `epochs`, the number suits the records. The `dropped` blocks are taken out first, for speed.
    """
    torch.manual_seed(seed)
    labelled = sorted({fill.slot for record in records for entity in record.entities for fill in entity.fills})
    if misnamed := [slot for slot in labelled if not slot.startswith(("per:", "org:")) or slot != slot.lower()]:
        raise InputError(f"The records label a slot {misnamed[0]!r}. Name it in lower case, as in per:awards.")
    if labelled and (SLOTS | COARSE_SLOTS).keys().isdisjoint(labelled):  # then "all" cannot mean the built-in slots
        records = [replace(r, covers=tuple(labelled)) if r.covers == "all" else r for r in records]
    groups = list(_groups(examples_of(records, settings)))
    if go_on:
        tensors, config = load_weights(settings.model_file(FILE))
        groups = _taught(groups, load_network(Tagger, FILE, settings))
    else:
        tensors, config = {}, {"slots": list(SLOTS)}
    added = [slot for slot in labelled if slot not in config["slots"] and slot not in COARSE_SLOTS]
    network = Tagger(**config | {"slots": config["slots"] + added})
    if go_on:
        fresh = network.state_dict()
        network.load_state_dict({name: torch.cat([old, fresh[name][len(old) :]]) for name, old in tensors.items()})
    else:
        load_pretrained(network.encoder)
    network.drop_blocks(dropped)
    swapper = NameSwapper(sentence for group in groups for sentence in group.sentences)

    def loss_of(batch: list[Group], chance: random.Random) -> Tensor:
        texts = [
            swapper.swapped(g.sentences, chance) if chance.random() < SWAPPED_SHARE else g.sentences for g in batch
        ]
        views = [_without_names(view) if chance.random() < HIDDEN_NAMES_SHARE else view for view in _views(batch)]
        return _loss(batch, network.slots, *network([Pieces.of(text) for text in texts], views))

    costs = [group.cost for group in groups]
    schedule = Schedule(epochs or EPOCHS, seed, encoder_rate=1.5e-4, batch=1400)
    network.to(choose_device(settings))
    if go_on and added:  # often from a few dozen records: take many small steps, and disturb the rest little
        batch = min(schedule.batch, max(200, sum(costs) // 20))
        enough = max(EPOCHS, math.ceil(LEAST_STEPS * batch / max(1, sum(costs))))
        schedule = Schedule(epochs or enough, seed, encoder_rate=5e-5, batch=batch)
        _hold(network, labelled)
    fit(network, groups, costs, loss_of, schedule, out / "transformer.checkpoint")
    save_weights(out / FILE, network.state_dict(), network.config)


def _hold(network: Tagger, labelled: Sequence[str]) -> None:
    """Fix the embeddings, and the outputs of slots without a label: with no positive example they only sink."""
    network.encoder.requires_grad_(False).blocks.requires_grad_(True)
    free = torch.tensor([slot in labelled for slot in network.slots], device=network.score.bias.device)
    network.score.weight.register_hook(lambda gradient: gradient * free[:, None])
    network.score.bias.register_hook(lambda gradient: gradient * free)


def _groups(examples: Sequence[Example]) -> Iterator[Group]:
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


def _views(batch: Sequence[Group]) -> list[View]:
    return [replace(view, text=text) for text, group in enumerate(batch) for view in group.views]


def _without_names(view: View) -> View:
    return replace(view, features=view.features * [[1], [1], [0]])


def _taught(groups: list[Group], teacher: Tagger) -> list[Group]:
    def predict(batch: list[Group]) -> list[np.ndarray]:
        scores = teacher([Pieces.of(group.sentences) for group in batch], _views(batch))[0].sigmoid().half()
        sizes = [sum(view.features.shape[1] for view in group.views) for group in batch]
        return [part.cpu().numpy() for part in scores.split(sizes)]

    partial = [group for group in groups if group.examples[0].record.covers != "all"]
    taught = infer(predict, partial, [group.cost for group in partial], teacher)
    complete = [group for group in groups if group.examples[0].record.covers == "all"]
    return complete + [replace(group, taught=scores) for group, scores in zip(partial, taught)]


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


def _loss(batch: list[Group], slots: list[str], scores: Tensor, link_scores: Tensor) -> Tensor:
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
