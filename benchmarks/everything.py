"""Every speed benchmark in one run: python benchmarks/everything.py SOURCES BENCH WORK. See docs/speed.md."""

import subprocess
import sys
from pathlib import Path


def main(sources: Path, bench: Path, work: Path) -> None:
    news, articles = (sources / "corpus" / f"{name}.jsonl.gz" for name in ("wikinews", "wikipedia"))
    queries = sources / "corpus" / "wikipedia-queries.jsonl"
    batch = ("--index", work / "speed" / "index", "--queries", work / "speed" / "names.jsonl")
    for script, *arguments in (
        ("speed", "--news", news, "--work", work / "speed", "--baseline", bench / "qa_baseline.py"),
        ("scale", "--corpus", articles, news, "--queries", queries, "--work", work / "scale"),
        ("readers",),
        ("report",),
        ("queue_overhead", *batch),
        ("queue_scaling", *batch),
    ):
        print(f"\n== {script}", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{script}.py"), *arguments], check=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
