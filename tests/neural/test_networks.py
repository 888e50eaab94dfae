import hypothesis
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

from slotfill.annotation.recogniser import FILE, Recogniser
from slotfill.annotation.segments import tokenise
from slotfill.classification.tagger import Tagger
from slotfill.core.errors import SetupError
from slotfill.core.settings import Settings
from slotfill.neural.encoder import WIDTH, Block
from slotfill.neural.packing import HEADS, Packing
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import infer, load_network
from slotfill.neural.weights import load_weights, save_weights


def test_weights_come_back_within_eight_bits(tmp_path):
    matrix, bias = torch.randn(8, 64, generator=torch.Generator().manual_seed(0)), torch.arange(8.0)
    save_weights(tmp_path / "m.safetensors", {"matrix": matrix, "bias": bias}, {"layers": 2})
    tensors, config = load_weights(tmp_path / "m.safetensors")
    assert config == {"layers": 2}
    assert torch.equal(tensors["bias"], bias)
    assert (tensors["matrix"] - matrix).abs().max() <= matrix.abs().max() / 253


@pytest.mark.parametrize(
    "write, message",
    [
        (lambda path: path.write_text("not a model"), "cannot read"),
        (lambda path: save_file({}, path, {"format": "99"}), "newer slotfill"),
        (lambda path: save_weights(path, {}, {"layers": 1}), "another kind"),
    ],
)
def test_a_bad_model_file_is_named(tmp_path, write, message):
    write(tmp_path / FILE)
    with pytest.raises(SetupError, match=message):
        load_network(Recogniser, FILE, Settings(model=tmp_path))


def test_a_sentence_scores_the_same_in_any_batch():
    network = load_network(Recogniser, FILE, Settings(precision="float32"))
    short, long = (Pieces.of([tokenise(text)]) for text in ("Ines Varga left.", "Rain fell on Bergen " * 200))
    assert torch.allclose(network([short]), network([short, long])[:4], atol=1e-3)


def test_a_batch_that_does_not_fit_is_halved():
    def predict(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return [2 * item for item in batch]

    assert infer(predict, range(9), [5] * 9, torch.nn.Linear(1, 1)) == list(range(0, 18, 2))


def test_a_tagger_without_some_blocks_loads_as_it_was_saved(tmp_path):
    tagger = Tagger(["per:age"], layers=4, shared=2)
    last = tagger.encoder.blocks[3].mix.bias
    tagger.drop_blocks((0, 2))
    save_weights(tmp_path / "t.safetensors", tagger.state_dict(), tagger.config)
    loaded = load_network(Tagger, "t.safetensors", Settings(model=tmp_path, precision="float32"))
    assert (loaded.config["layers"], loaded.shared) == (2, 1)
    assert torch.equal(loaded.encoder.blocks[1].mix.bias, last)


@given(st.lists(st.integers(1, 3) | st.integers(1, 70), min_size=1, max_size=5), st.booleans())
@hypothesis.settings(max_examples=20)
def test_a_packed_block_agrees_with_torchs_own_layer(lengths, learning):
    torch.manual_seed(0)
    block, packing = Block().eval(), Packing(lengths, torch.device("cpu"))
    layer = torch.nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, 0, "gelu", 1e-12)
    layer.self_attn.in_proj_weight, layer.self_attn.in_proj_bias = block.project.parameters()
    layer.self_attn.out_proj, layer.linear2 = block.mix, block.narrow
    layer.linear1.load_state_dict(block.widen.state_dict())
    states = torch.randn(sum(lengths), WIDTH)
    expected = torch.cat([layer(sequence) for sequence in states.split(lengths)])
    with torch.set_grad_enabled(learning):
        assert torch.allclose(block(states[packing.filled], packing)[: len(states)], expected, atol=1e-4)
