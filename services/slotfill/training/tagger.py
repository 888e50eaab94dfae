"""Trains the `transformer` classifier, afresh or on from an earlier model."""

import math
import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from slotfill.classification.tagger import Tagger, View
from slotfill.classification.transformer import FILE
from slotfill.core.errors import InputError
from slotfill.core.settings import Settings
from slotfill.core.slots import COARSE_SLOTS, SLOTS
from slotfill.neural.hardware import choose_device
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import infer, load_network
from slotfill.neural.weights import load_weights, save_weights
from slotfill.training.examples import examples_of
from slotfill.training.groups import Group, groups_of, labelled_loss, views_of
from slotfill.training.loop import Schedule, fit
from slotfill.training.pretrained import load_pretrained
from slotfill.training.records import Record
from slotfill.training.swaps import NameSwapper

EPOCHS = 5
LEAST_STEPS = 70  # to learn a new slot
SWAPPED_SHARE = 0.5
HIDDEN_NAMES_SHARE = 0.15  # of views that see no name tags, as the recogniser is less sure on unseen text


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
    groups = list(groups_of(examples_of(records, settings)))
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
        views = [_without_names(view) if chance.random() < HIDDEN_NAMES_SHARE else view for view in views_of(batch)]
        return labelled_loss(batch, network.slots, *network([Pieces.of(text) for text in texts], views))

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


def _without_names(view: View) -> View:
    return replace(view, features=view.features * [[1], [1], [0]])


def _taught(groups: list[Group], teacher: Tagger) -> list[Group]:
    def predict(batch: list[Group]) -> list[np.ndarray]:
        scores = teacher([Pieces.of(group.sentences) for group in batch], views_of(batch))[0].sigmoid().half()
        sizes = [sum(view.features.shape[1] for view in group.views) for group in batch]
        return [part.cpu().numpy() for part in scores.split(sizes)]

    partial = [group for group in groups if group.examples[0].record.covers != "all"]
    taught = infer(predict, partial, [group.cost for group in partial], teacher)
    complete = [group for group in groups if group.examples[0].record.covers == "all"]
    return complete + [replace(group, taught=scores) for group, scores in zip(partial, taught)]
