import torch

from slotfill.classification.tagger import Tagger
from slotfill.classification.transformer import FILE
from slotfill.core.settings import Settings
from slotfill.neural.encoder import Block
from slotfill.neural.packing import Packing
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import load_network
from slotfill.training import widening
from slotfill.training.examples import examples_of
from slotfill.training.groups import group_of
from slotfill.training.records import Entity, Record


def test_two_heads_that_attend_alike_are_joined_without_loss(monkeypatch):
    monkeypatch.setattr(widening, "SHARE", 0.5)
    torch.manual_seed(0)
    narrow, wide = Block().eval(), Block().eval()
    costs = torch.ones(4, 4)
    for head, twin in (0, 2), (1, 3):
        costs[head, twin] = costs[twin, head] = 0
        for weights in narrow.project.parameters():
            parts = weights.data.unflatten(0, (3, 4, -1))
            parts[:2, twin] = parts[:2, head]
    wide.load_state_dict(narrow.state_dict())
    widening._pair_heads(wide, costs)
    by_four, by_two = (Packing([5, 30], heads, torch.device("cpu")) for heads in (4, 2))
    states = 3 * torch.randn(len(by_four.filled), 384)
    assert torch.allclose(wide(states, by_two), narrow(states, by_four), atol=1e-4)


def test_training_brings_a_widened_tagger_back_towards_the_original(tmp_path, stories):
    settings = Settings(precision="float32")
    examples = examples_of([Record("r", stories[1].text, (Entity("Ines Varga", "PER"),))], settings)
    group, original = group_of(examples), load_network(Tagger, FILE, settings)
    inputs, errors = ([Pieces.of(group.sentences)], group.views), []
    for epochs in 0, 20:
        widening.widen_heads(examples, tmp_path, settings, epochs)
        wide = load_network(Tagger, FILE, Settings(model=tmp_path, precision="float32"))
        assert wide.heads == original.heads // 2
        errors.append((wide(*inputs)[0] - original(*inputs)[0]).square().mean())
    assert errors[1] < errors[0] / 2
