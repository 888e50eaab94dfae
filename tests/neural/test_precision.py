import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from slotfill.annotation.recogniser import FILE, Recogniser
from slotfill.annotation.segments import tokenise
from slotfill.client import fill
from slotfill.core.errors import SetupError
from slotfill.core.settings import Settings
from slotfill.neural.dense import LEVELS, Dense
from slotfill.neural.hardware import choose_precision, has_int8
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import frozen, load_network
from slotfill.neural.weights import in_eight_bits

CPU = torch.device("cpu")
INT8 = Settings(device="cpu", precision="int8")
needs_int8 = pytest.mark.skipif(not has_int8(CPU), reason="no AVX2")


@pytest.mark.parametrize(
    "bfloat16, avx2, expected", [(True, True, "bfloat16"), (False, True, "int8"), (False, False, "float32")]
)
def test_the_precision_suits_the_processor(monkeypatch, bfloat16, avx2, expected):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: bfloat16)
    monkeypatch.setattr(torch.cpu, "_is_avx2_supported", lambda: avx2)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    assert choose_precision(Settings(), CPU) == expected


def test_int8_is_refused_on_a_gpu():
    with pytest.raises(SetupError, match="--precision auto"):
        choose_precision(Settings(precision="int8"), torch.device("cuda"))


@needs_int8
@given(st.integers(1, 70), st.floats(0, 100), st.floats(-10, 10))
@settings(max_examples=25)
def test_int8_errs_by_no_more_than_rounding_its_input(rows, spread, centre):
    torch.manual_seed(rows)
    layer = Dense(32, 48)
    layer.weight.data = torch.mul(*in_eight_bits(layer.weight.data))
    states = centre + spread * torch.randn(rows, 32)
    exact = layer(states)
    half_step = (states.amax(1) - states.amin(1)) / LEVELS / 2
    assert ((frozen(layer, INT8)(states) - exact).abs() <= half_step.outer(layer.weight.abs().sum(1)) + 1e-3).all()


@needs_int8
def test_the_largest_products_do_not_overflow_in_int8():
    layer, states = Dense(1536, 16), torch.ones(4, 1536)
    torch.nn.init.ones_(layer.weight)
    states[:, 0] = 0
    assert torch.allclose(frozen(layer, INT8)(states), 1535 + layer.bias)


@needs_int8
def test_in_int8_a_sentence_scores_the_same_in_any_batch():
    network = load_network(Recogniser, FILE, INT8)
    short, long = (Pieces.of([tokenise(text)]) for text in ("Ines Varga left.", "Rain fell on Bergen " * 50))
    assert torch.allclose(network([short]), network([long, short, short])[-4:], atol=1e-4)


@pytest.mark.parametrize("precision", [pytest.param("int8", marks=needs_int8), "bfloat16"])
def test_a_lower_precision_finds_the_fills_of_float32(queries, corpus_file, precision):
    def confidences(precision):
        answers = fill(queries, corpus=corpus_file, settings=Settings(device="cpu", precision=precision))
        return {(a.query.id, f.slot, f.value): f.confidence for a in answers for f in a.fills}

    exact, rounded = confidences("float32"), confidences(precision)
    sure = [key for found in (exact, rounded) for key, confidence in found.items() if confidence > 0.7]
    assert len(set(sure)) > 10
    assert [rounded[key] for key in sure] == pytest.approx([exact[key] for key in sure], abs=0.1)
