"""Annotation and classification on one core and on a GPU, and how far the fills agree. It needs no Java.

python benchmarks/device.py DIR

DIR holds the corpus.jsonl and queries.jsonl that speed.py leaves in its --work folder.
"""

import sys
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

import torch

from slotfill.annotation.stage import Annotation
from slotfill.classification.stage import Classification
from slotfill.client.runner import CHUNK_PAIRS
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options, Settings
from slotfill.formats.corpus import read_corpus
from slotfill.formats.queries import read_queries
from slotfill.validation.stage import Validation

OPTIONS = Options()


def measure(pairs: list[tuple[Query, Document]], settings: Settings, size: int) -> set[tuple[str, str, str]]:
    """Prints the documents a second of each stage, given `size` at a time, and returns the fills."""
    annotation, classification, by_query = Annotation(settings), Classification(settings), defaultdict(list)
    annotation.warm_up(OPTIONS)
    classification.warm_up(OPTIONS)
    annotating = classifying = 0.0
    waiting = iter(pairs)
    while chunk := list(islice(waiting, size)):
        start = time.perf_counter()
        readings = annotation.annotate(chunk, OPTIONS)
        annotated = time.perf_counter()
        readings = classification.classify(readings, OPTIONS)
        annotating += annotated - start
        classifying += time.perf_counter() - annotated
        for reading in readings:
            by_query[reading.query].append(reading)
    print(
        f"{settings.device}, {settings.precision}, {size} at a time: annotation {len(pairs) / annotating:,.0f}, "
        f"classification {len(pairs) / classifying:,.0f} documents a second"
    )
    validation = Validation(settings)
    return {
        (query.id, fill.slot, fill.value)
        for query, readings in by_query.items()
        for fill in validation.validate(query, readings, OPTIONS).fills
    }


def main(work: Path) -> None:
    stories = [story for story in read_corpus([work / "corpus.jsonl"]) if isinstance(story, Document)]
    pairs = [
        (query, story)
        for query in read_queries(work / "queries.jsonl")
        for story in stories
        if query.name in story.text
    ]
    print(f"{len(pairs):,} documents to read; {torch.cuda.get_device_name()}")
    on_cpu = measure(pairs, Settings(device="cpu", threads=1), CHUNK_PAIRS)
    for size in CHUNK_PAIRS, 32, CHUNK_PAIRS:  # the first run also loads CUDA's kernels
        on_gpu = measure(pairs, Settings(device="cuda", threads=1), size)
    print(f"{len(on_cpu & on_gpu):,} of {len(on_cpu | on_gpu):,} fills agree")
    print(f"peak GPU memory: {torch.cuda.max_memory_reserved() / 2**20:,.0f} MiB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
