"""Start-up, indexing, retrieval and growth, on documents made by recombining the paragraphs of real corpora.

python benchmarks/scale.py --corpus PATH... --queries FILE --work DIR [--only PART...]

The large index stays in DIR for the next run. A million documents take about 3 GB.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from slotfill.client import Document, Query, SlotFiller, as_queries, fill, make_options
from slotfill.formats.corpus import read_corpus
from slotfill.retrieval import corpora, layout
from slotfill.retrieval.java import anserini_jar, java_home
from slotfill.retrieval.stage import Retrieval

NEWS_CHARACTERS = 2200  # a document ends with the paragraph that passes this
SLOTFILL = (sys.executable, "-m", "slotfill.client")
STORY = "Ines Varga, 58, was born in Szeged. She is the chief executive of Norvik Marine."
COMMON_NAME, ONE_WORD_NAME = Query("common", "United Nations", "ORG"), Query("word", "Smith", "PER")


class Cost(NamedTuple):
    seconds: float
    processor: float  # seconds, over all threads; a busy machine changes this less
    memory: float  # peak MiB, never less than this script's own


def process(*command: object) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    memory = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, memory)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def write_lines(path: Path, rows: Iterable[dict[str, object]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return path


class Scale:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.work = args, args.work
        self.queries = as_queries(args.queries)

    @cached_property
    def paragraphs(self) -> list[str]:
        texts = (item.text for item in read_corpus(self.args.corpus) if isinstance(item, Document))
        return [line for text in texts for line in text.splitlines() if 100 < len(line) < 1500]

    def documents(self, number: int) -> Iterator[Document]:
        """Each is made of runs of two neighbouring paragraphs. The same every time."""
        draw = random.Random(0)
        for key in range(number):
            text = ""
            while len(text) < NEWS_CHARACTERS:
                first = draw.randrange(len(self.paragraphs))
                text += "\n\n".join(self.paragraphs[first : first + 2]) + "\n\n"
            yield Document(f"d{key}", text, f"{2000 + key % 25}-{1 + key % 12:02}-{1 + key % 28:02}")

    @cached_property
    def large_index(self) -> Path:
        index = self.work / f"index-{self.args.documents}"
        if not layout.is_lucene_index(index):
            corpora.extend(index, [corpora.Source("", [], lambda: self.documents(self.args.documents))])
        return index

    @cached_property
    def story(self) -> Path:
        return write_lines(self.work / "story.jsonl", [{"text": STORY}])

    def build(self) -> None:
        size = sum(file.stat().st_size for file in self.large_index.iterdir())
        print(f"large index: {Retrieval(self.large_index).count():,} documents, {size / 2**30:.1f} GiB")

    def start(self) -> None:
        story = self.story

        def cold() -> Cost:
            shutil.rmtree(self.work / "home", ignore_errors=True)
            return process(*SLOTFILL, "run", "--corpus", story, "--person", "Ines Varga")

        for name, measure in {
            "slotfill --help": lambda: process(*SLOTFILL, "--help"),
            "import torch": lambda: process(sys.executable, "-c", "import torch"),
            "one query, nothing cached": cold,
        }.items():
            cost = sorted(measure() for _ in range(3))[1]
            print(f"{name}: {cost.seconds:.2f} s ({cost.processor:.2f} s of processor)")
        varga = [Query("q", "Ines Varga", "PER")]
        with SlotFiller(corpus=story) as filler:
            for name, call in ("an open corpus", filler.fill), ("a string", lambda names: fill(names, texts=STORY)):
                took = statistics.median(seconds(call, varga) for _ in range(21))
                print(f"one warm query on {name}, networks included: {took * 1000:.0f} ms")

    def index(self) -> None:
        """Against the Anserini class that Pyserini's indexer calls, with positions and the text stored."""
        number, folder = self.args.documents // 20, self.work / "indexing"
        documents = self.documents(number)
        for part in range(4):
            rows = ({"id": document.id, "contents": document.text} for document in islice(documents, number // 4))
            write_lines(folder / "corpus" / f"{part}.jsonl", rows)
        anserini = [java_home() / "bin" / "java", "-cp", anserini_jar(), "io.anserini.index.IndexCollection"]
        anserini += "-collection JsonCollection -storePositions -storeContents -stemmer none -keepStopwords".split()
        anserini += ["-input", folder / "corpus", "-index", folder / "index", "-threads"]
        for name, command in {
            "slotfill index": (*SLOTFILL, "index", folder / "corpus", "--index", folder / "index"),
            "Anserini, 1 thread": (*anserini, 1),
            "Anserini, 2 threads": (*anserini, 2),
        }.items():
            took, busy, memory = process(*command)
            print(f"{name}: {number / took:,.0f} documents a second, {busy:.1f} s of processor, {memory:,.0f} MiB")
            shutil.rmtree(folder / "index")
        shutil.rmtree(folder)

    def search(self) -> None:
        retrieval = Retrieval(self.large_index)
        retrieval.search(Query("", "Ann Roe", "PER"), make_options())
        for label, options in {
            "default": make_options(),
            "--since": make_options(since="2020-01-01"),
            "--preset paper": make_options(preset="paper"),
        }.items():
            before = time.thread_time()
            took = [seconds(retrieval.search, query, options) * 1000 for query in self.queries]
            busy, mean = (time.thread_time() - before) * 1000 / len(took), statistics.mean(took)
            print(f"search, {label}: mean {mean:.0f} ms ({busy:.0f} ms of processor), slowest {max(took):.0f} ms")
        for query in COMMON_NAME, ONE_WORD_NAME:
            took, hits = seconds(retrieval.search, query, make_options()), retrieval.search(query, make_options())
            fetch = seconds(retrieval.fetch, hits.keys)
            print(f"{query.name}: {hits.matched:,} match; search {took * 1000:.0f} ms, fetch {fetch * 1000:.0f} ms")

    def growth(self) -> None:
        """The processor time of a command on an input and on ten times as much, less what it takes to start."""
        run, large = (*SLOTFILL, "run", "--format", "jsonl"), ("--index", self.large_index)
        idle = {
            kind: min(process(*run, kind, path, "--person", "Qz Zq").processor for _ in range(2))
            for kind, path in (large, ("--corpus", self.story))
        }

        def queries(times: int) -> tuple[object, ...]:
            rows = ({"name": q.name, "type": q.type} for q in self.queries[: len(self.queries) * times // 10])
            return *large, "--max-docs", 10, "--queries", write_lines(self.work / "queries.jsonl", rows)

        def length(times: int) -> tuple[object, ...]:
            text = "".join(document.text for document in self.documents(2000))[: 500_000 * times]
            corpus = write_lines(self.work / "long.jsonl", [{"text": text}])
            return "--corpus", corpus, "--person", ONE_WORD_NAME.name

        for name, arguments in {
            "a tenth of the queries, then all": queries,
            "a common name in 100, then 1,000 documents": lambda n: (
                *large,
                "--org",
                COMMON_NAME.name,
                "--max-docs",
                100 * n,
            ),
            "a one-word name in 100, then 1,000": lambda n: (
                *large,
                "--person",
                ONE_WORD_NAME.name,
                "--max-docs",
                100 * n,
            ),
            "one document of 0.5, then 5 MB": length,
        }.items():
            few = arguments(1)
            _, small, _ = process(*run, *few)
            _, big, memory = process(*run, *arguments(10))
            small, big = (took - idle[str(few[0])] for took in (small, big))
            print(f"{name}: {small:.2f} s, {big:.2f} s ({big / small:.1f} times), {memory:,.0f} MiB")


def main() -> None:
    parts = ["build", "start", "index", "search", "growth"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", type=Path, nargs="+", required=True)
    parser.add_argument("--queries", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    os.environ["SLOTFILL_HOME"] = str(args.work / "home")
    scale = Scale(args)
    for part in args.only:
        getattr(scale, part)()
        sys.stdout.flush()


if __name__ == "__main__":
    main()
