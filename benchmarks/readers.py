"""Times each reader and writer on a small, a usual and a tenfold input, with the memory that each takes.

    python benchmarks/readers.py [--only csv] [--json]

Each measure runs in a process of its own, after a run on the small input has loaded the format's library. The clock is
CPU time, the best of a few runs. Memory is how far the peak resident size rose in the first run, as Linux counts it.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import samples

from slotfill.core.records import Answer, Document, Evidence, Fill, Query
from slotfill.core.settings import Options
from slotfill.core.slots import SLOTS
from slotfill.formats.corpus import read_corpus
from slotfill.formats.queries import read_queries
from slotfill.formats.results import FORMATS, write_results

WORDS = "Inés Varga was born in Szeged and runs the shipbuilder Harl & Finch which employs 4,200 people".split()  # noqa: SIM905


@lru_cache
def paragraphs(count: int) -> list[str]:
    chance = random.Random(0)
    return [" ".join(chance.choices(WORDS, k=80)) + "." for _ in range(count)]


def stories(count: int) -> list[list[str]]:
    chance = random.Random(0)
    return [chance.sample(paragraphs(5000), 6) for _ in range(count)]


def names(count: int) -> list[dict[str, str]]:
    return [{"id": f"Q{number}", "name": f"Inés Varga {number}", "type": "PER"} for number in range(count)]


def answers(count: int) -> Iterator[Answer]:
    """Each with ten fills of two pieces of evidence."""
    evidence = Evidence("story.txt", samples.DATE, 23, 29, "Szeged", " ".join(WORDS), 0, (0, 10))
    fills = tuple(Fill(slot, "Szeged", 0.9, (evidence, evidence)) for slot in list(SLOTS)[:10])
    return (Answer(Query(f"Q{number}", f"Inés Varga {number}", "PER"), fills, named=2) for number in range(count))


def read_documents(path: Path, size: int) -> None:
    assert {type(item) for item in read_corpus([path])} == {Document}


def read_names(path: Path, size: int) -> None:
    assert len(read_queries(path)) == size


def write(path: Path, size: int) -> None:
    write_results(answers(size), path.name, path, Options())


# What is counted, the usual count, what makes the content, what saves it under each name, and what is timed.
KINDS: list[tuple[str, int, Any, dict[str, Any], Callable[[Path, int], None]]] = [
    ("paragraphs", 200, paragraphs, samples.ONE_STORY, read_documents),
    ("documents", 1000, stories, samples.MANY_STORIES, read_documents),
    ("queries", 1000, names, samples.NAMES, read_names),
    ("answers", 100, None, dict.fromkeys(FORMATS), write),
]


def memory(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(warm_up: Callable[[], None], run: Callable[[], None]) -> tuple[float, float]:
    """Milliseconds and MiB."""
    warm_up()
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before, times, rise = memory("VmRSS"), list[float](), 0.0
    while len(times) < 5 and sum(times) < 1:
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
        rise = memory("VmHWM") - before if len(times) == 1 else rise
    return 1000 * min(times), rise


def results(only: str, folder: Path) -> Iterator[dict[str, Any]]:
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for unit, usual, content, savers, work in KINDS:
            for name in (name for name in savers if only in name):
                runs = []
                for size in (1, usual, 10 * usual):
                    path = folder / str(size) / name
                    path.parent.mkdir(exist_ok=True)
                    if content:
                        path.write_bytes(savers[name](content(size)))
                    runs.append(partial(work, path, size))
                times, rises = zip(*(pool.apply(measure, (runs[0], run)) for run in runs))
                yield {"name": name, "usual": f"{usual:,} {unit}", "ms": times, "mib": rises[1:]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="only the files and formats with this in their names")
    parser.add_argument("--json", action="store_true", help="print JSON Lines instead of a Markdown table")
    args = parser.parse_args()
    if not args.json:
        print(
            "| file or format | usual size | one, ms | usual, ms | tenfold, ms | growth | usual, MiB | tenfold, MiB |"
        )
        print("| --- " * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for row in results(args.only, Path(folder)):
            _, usual, tenfold = row["ms"]
            cells = [f"`{row['name']}`", row["usual"], *(f"{ms:,.1f}" for ms in row["ms"]), f"{tenfold / usual:.1f}"]
            cells += [f"{mib:.0f}" for mib in row["mib"]]
            print(json.dumps(row) if args.json else f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
