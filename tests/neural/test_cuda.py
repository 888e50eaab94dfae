import pytest
import torch

from slotfill.annotation.stage import Annotation
from slotfill.classification.stage import Classification
from slotfill.core.settings import Options, Settings

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def sure_spans(readings):
    return [
        {(c.slot, c.sentence, c.first, c.stop) for p in reading.passages for c in p.candidates if c.score > 0.7}
        for reading in readings
    ]


def read(pairs, settings):
    return Classification(settings).classify(Annotation(settings).annotate(pairs, Options()), Options())


@pytest.fixture
def pairs(queries, stories):
    return [(query, story) for query in queries for story in stories if query.name in story.text]


@pytest.mark.parametrize("precision", ["auto", "bfloat16", "float32"])
def test_the_gpu_finds_what_the_processor_finds(pairs, precision):
    expected = sure_spans(read(pairs, Settings(device="cpu", precision="float32")))
    assert all(expected)
    assert sure_spans(read(pairs, Settings(device="cuda", precision=precision))) == expected


def test_a_gpu_short_of_memory_gives_the_same_spans(pairs):
    settings = Settings(device="cuda")
    classification, readings = Classification(settings), Annotation(settings).annotate(pairs * 400, Options())
    expected = sure_spans(classification.classify(readings, Options()))
    torch.cuda.empty_cache()
    failures, allowed = torch.cuda.memory_stats()["num_ooms"], torch.cuda.memory_reserved() + 80 * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        assert sure_spans(classification.classify(readings, Options())) == expected
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
