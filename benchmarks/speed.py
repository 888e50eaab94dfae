"""Queries a second on news stories, beside a question-answering baseline, and where the time goes.

python benchmarks/speed.py --news FILE --work DIR [--baseline SCRIPT] [--classifiers NAME...]

The queries are drawn at random from the people and organisations that the stories name in two words or more.
Every run starts with empty caches and loaded models; start-up and indexing are left out.
"""

import argparse
import random
import re
import resource
import subprocess
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from scale import seconds, write_lines

from slotfill.annotation.builtin import Builtin
from slotfill.annotation.recogniser import Recogniser
from slotfill.annotation.stage import Annotation
from slotfill.classification.stage import Classification
from slotfill.classification.tagger import Tagger, View
from slotfill.client import Document, Query, Settings, as_queries, build_index, make_options
from slotfill.client.runner import Runner
from slotfill.formats.corpus import read_corpus
from slotfill.neural.dense import LEVELS, Dense
from slotfill.neural.encoder import WIDTH, Block
from slotfill.neural.hardware import BATCH_PIECES
from slotfill.neural.packing import Packing
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import frozen
from slotfill.retrieval.stage import Retrieval
from slotfill.validation.stage import Validation

LOCK = threading.Lock()
STAGES = {
    "search": (Retrieval, "search"),
    "annotation": (Annotation, "annotate"),
    "classification": (Classification, "classify"),
    "validation": (Validation, "validate"),
    "name network": (Recogniser, "forward"),
    "slot network": (Tagger, "forward"),
}


def prepare(news: Path, work: Path, number: int) -> list[Query]:
    stories = [story for story in read_corpus([news]) if isinstance(story, Document)]
    if not (work / "index").exists():
        build_index(
            [write_lines(work / "corpus.jsonl", ({"id": s.id, "text": s.text} for s in stories))], work / "index"
        )
        names = {
            sentence.quote(name.first, name.stop): name.type
            for sentences in Builtin(Settings()).read(random.Random(0).sample(stories, len(stories) // 3))
            for sentence in sentences
            for name in sentence.names
            if name.type in ("PER", "ORG") and name.stop - name.first > 1
        }
        drawn = random.Random(0).sample(sorted(names), len(names))
        write_lines(work / "names.jsonl", ({"name": name, "type": names[name]} for name in drawn))
    queries = as_queries(work / "names.jsonl")[:number]
    write_lines(work / "queries.jsonl", ({"id": query.id, "name": query.name, "type": query.type} for query in queries))
    words = sum(len(story.text.split()) for story in stories) // len(stories)
    print(f"{len(queries)} queries over {len(stories)} stories of {words} words")
    return queries


def clocked(function: Callable[..., Any], name: str, clocks: Counter[str]) -> Callable[..., Any]:
    """Adds up the time during which any thread is inside the function."""
    inside = 0

    @wraps(function)
    def timed(*arguments: Any) -> Any:
        nonlocal inside
        with LOCK:
            clocks[name] -= 0 if inside else time.perf_counter()
            inside += 1
        result = function(*arguments)
        with LOCK:
            inside -= 1
            clocks[name] += 0 if inside else time.perf_counter()
        return result

    return timed


def counted(function: Callable[..., Any], operations: Callable[..., int], clocks: Counter[str]) -> Callable[..., Any]:
    def count(*arguments: Any) -> Any:
        with LOCK:
            clocks["operations"] += operations(*arguments)
        return function(*arguments)

    return count


def in_block(block: Block, states: torch.Tensor, packing: Packing) -> int:
    """The arithmetic of a block's matrix products, padding left out."""
    return 2 * 12 * WIDTH**2 * packing.sizes.sum() + 4 * WIDTH * packing.sizes @ packing.sizes


def above_blocks(tagger: Tagger, texts: list[Pieces], views: list[View]) -> int:
    weights = sum(layer.weight.numel() for layer in (tagger.window, tagger.score, tagger.link))
    return 2 * weights * sum(view.features.shape[1] for view in views)


@torch.inference_mode()
def product_rate(settings: Settings) -> float:
    """Operations a second in the networks' largest matrix product, alone and at its best."""
    layer = frozen(Dense(WIDTH, 4 * WIDTH), settings)
    states = torch.rand(BATCH_PIECES["cpu"], WIDTH).to(layer.weight)
    multiply, states = (layer.multiply_bytes, (LEVELS * states).byte()) if layer.int8 else (layer, states)
    took = min(seconds(lambda: deque(map(multiply, [states] * 10), maxlen=1)[0][0, 0].item()) for _ in range(100))
    return 10 * 2 * len(states) * WIDTH * 4 * WIDTH / took


def measure(work: Path, queries: list[Query], settings: Settings, classifier: str) -> float:
    options, clocks = make_options(classifier=classifier), Counter[str]()
    runner, retrieval = Runner(settings), Retrieval(work / "index")
    runner.warm_up(options)
    retrieval.search(Query("", "Ann Roe", "PER"), options)
    for name, (owner, method) in STAGES.items():
        patch.object(owner, method, clocked(getattr(owner, method), name, clocks)).start()
    patch.object(Block, "forward", counted(Block.forward, in_block, clocks)).start()
    patch.object(Tagger, "forward", counted(Tagger.forward, above_blocks, clocks)).start()
    start = time.perf_counter()
    read = sum(answer.read for answer in runner.answer(retrieval, queries, options))
    took = time.perf_counter() - start
    patch.stopall()
    print(f"{classifier}: {len(queries) / took:.1f} queries a second, {read / took:.1f} documents a second")
    print("  " + ", ".join(f"{name} {clocks[name] / took:.0%}" for name in STAGES if clocks[name]))
    if classifier == "transformer":
        inside, limit = clocks["name network"] + clocks["slot network"], product_rate(settings)
        rate = clocks["operations"] / inside
        print(f"  in the networks: {inside / took:.0%} of the time, at {rate / limit:.0%} of {limit / 1e9:.0f} GFLOPS")
    return len(queries) / took


def baseline_rate(script: Path, work: Path, every: int) -> float:
    done = subprocess.run(
        [sys.executable, script, work, "--every", str(every)], capture_output=True, text=True, check=True
    )
    queries, took = re.findall(r"(\d+) queries, ([\d.]+) s per query", done.stderr)[0]
    print(f"baseline: {1 / float(took):.3f} queries a second, on {queries} of the queries")
    return 1 / float(took)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--news", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--number", type=int, default=600, help="of queries")
    parser.add_argument("--baseline", type=Path, metavar="SCRIPT")
    parser.add_argument("--every", type=int, default=20, help="the baseline answers every so many queries")
    parser.add_argument("--classifiers", nargs="+", default=["transformer", "cnn", "logreg"])
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    queries, settings = (
        prepare(args.news, args.work, args.number),
        Settings(precision=args.precision, threads=args.threads),
    )
    rates = {name: measure(args.work, queries, settings, name) for name in args.classifiers}
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MiB")
    if args.baseline:
        baseline = baseline_rate(args.baseline, args.work, args.every)
        print(", ".join(f"{name} {rate / baseline:.0f} times the baseline" for name, rate in rates.items()))


if __name__ == "__main__":
    main()
