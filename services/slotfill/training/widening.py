"""Joins a tagger's attention heads in pairs, which halves the cost of their softmax, and mends what that breaks."""

import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import networkx
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from slotfill.classification.tagger import Tagger
from slotfill.classification.transformer import FILE
from slotfill.core.settings import Settings
from slotfill.neural.encoder import WIDTH, Block
from slotfill.neural.hardware import choose_device
from slotfill.neural.pieces import Pieces, on_device
from slotfill.neural.weights import load_weights, save_weights
from slotfill.training.examples import Example
from slotfill.training.groups import Group, group_of, views_of
from slotfill.training.loop import Schedule, fit
from slotfill.training.swaps import NameSwapper

SAMPLES = 12  # passages on which heads are compared
SHARE = 0.6  # of each head's attention scores in its pair's
TEMPERATURES = (1, 2)  # the higher one lets the many low scores teach as well
IDLE_LINK_WEIGHT = 0.02  # of a link between two words that fill no slot
ANSWER_WEIGHT, LOGIT_WEIGHT = 0.1, 0.004  # beside the error in the blocks' outputs


def widen_heads(examples: Sequence[Example], out: Path, settings: Settings, epochs: int, seed: int = 0) -> None:
    """The new tagger learns to give what the one in use gives, block by block. Labels are not read."""
    tensors, config = load_weights(settings.model_file(FILE))
    original = Tagger(**config)
    student = Tagger(original.slots, len(original.encoder.blocks), original.shared, original.heads // 2)
    for network in original, student:
        network.load_state_dict(tensors)
        network.to(choose_device(settings)).eval()
    student.requires_grad_(False).encoder.blocks.requires_grad_(True)
    groups = [group_of([example]) for example in examples]
    samples = random.Random(seed).sample(groups, min(SAMPLES, len(groups)))
    for block, costs in zip(_blocks(student), _sharing_costs(original, samples)):
        _pair_heads(block, costs)
    swapper = NameSwapper(sentence for group in groups for sentence in group.sentences)

    def loss_of(batch: list[Group], chance: random.Random) -> Tensor:
        student.eval()  # dropout would be noise in what it copies
        texts, views = swapper.varied([group.sentences for group in batch], views_of(batch), chance)
        pieces = [Pieces.of(text) for text in texts]
        with _calls(_blocks(original)) as wanted, torch.no_grad():
            taught = torch.column_stack(original(pieces, views))
        with _calls(_blocks(student)) as given:
            logits = torch.column_stack(student(pieces, views))
        errors = [functional.mse_loss(own, its) / its.var() for (_, own), (_, its) in zip(given, wanted)]
        answers = _answer_loss(batch, student.slots, logits, taught)
        return torch.stack(errors).mean() + ANSWER_WEIGHT * answers + LOGIT_WEIGHT * functional.mse_loss(logits, taught)

    schedule = Schedule(epochs, seed, encoder_rate=3e-4, batch=1100)
    lengths = [group.views[0].features.shape[1] for group in groups]
    fit(student, groups, lengths, loss_of, schedule, out / "widening.checkpoint")
    save_weights(out / FILE, student.state_dict(), student.config)


def _blocks(tagger: Tagger) -> list[Block]:
    return [block for block in tagger.encoder.blocks if isinstance(block, Block)]


@contextmanager
def _calls(blocks: Iterable[Block]) -> Iterator[list[tuple[Tensor, Tensor]]]:
    """The states that go into and come out of each block."""
    calls: list[tuple[Tensor, Tensor]] = []
    hooks = [
        b.register_forward_hook(lambda _, inputs, output: calls.append((inputs[0], output.float()))) for b in blocks
    ]
    yield calls
    for hook in hooks:
        hook.remove()


@torch.no_grad()
def _sharing_costs(tagger: Tagger, samples: Sequence[Group]) -> Tensor:
    """By block and by two heads: the squared change in what the first adds to the states, if they attend as one."""
    blocks = _blocks(tagger)
    costs = torch.zeros(len(blocks), tagger.heads, tagger.heads, device=tagger.score.bias.device)
    for group in samples:
        with _calls(blocks) as calls:
            tagger([Pieces.of(group.sentences)], group.views)
        for block, (states, _), cost in zip(blocks, calls, costs):
            queries, keys, values = block.project(states).view(len(states), 3, tagger.heads, -1).permute(1, 2, 0, 3)
            scores = queries @ keys.transpose(1, 2) * keys.shape[-1] ** -0.5
            shared = (SHARE * (scores[:, None] + scores)).softmax(-1)
            change = (shared - scores.softmax(-1)[:, None]) @ values[:, None]
            mix = block.mix.weight.view(WIDTH, tagger.heads, -1)
            cost += torch.einsum("hgwd,ohd->hgwo", change, mix).square().sum((2, 3))
    return costs


@torch.no_grad()
def _pair_heads(block: Block, costs: Tensor) -> None:
    """Puts side by side the heads that lose least by attending as one. A wide head's score is the sum of theirs."""
    graph = networkx.Graph()
    graph.add_weighted_edges_from(
        (a, b, float(costs[a, b] + costs[b, a])) for a, b in combinations(range(len(costs)), 2)
    )
    order = [head for pair in sorted(map(sorted, networkx.min_weight_matching(graph))) for head in pair]
    for weights in block.project.weight, block.project.bias:
        weights.copy_(weights.unflatten(0, (3, len(costs), -1))[:, order].flatten(0, 2))
        weights[:WIDTH] *= SHARE * 2**0.5  # attention divides a head twice as wide by this root more
    block.mix.weight.copy_(block.mix.weight.unflatten(1, (len(costs), -1))[:, order].flatten(1))


def _answer_loss(batch: list[Group], slots: Sequence[str], logits: Tensor, taught: Tensor) -> Tensor:
    """Cross-entropy a word, on the slots of each entity's type and on the links beside likely fills."""
    of_type = [[slot.startswith(group.examples[0].query.type.lower()) for slot in slots] for group in batch]
    own = on_device(np.repeat(of_type, [group.views[0].features.shape[1] for group in batch], axis=0), logits.device)
    fills = (taught[:, :-1].sigmoid() * own).amax(1)
    weights = torch.column_stack([own, torch.maximum(fills, fills.roll(1)).clamp(min=IDLE_LINK_WEIGHT)])
    losses = [
        functional.binary_cross_entropy_with_logits(logits / heat, (taught / heat).sigmoid(), weights, reduction="sum")
        for heat in TEMPERATURES
    ]
    return torch.stack(losses).sum() / len(logits)
