"""F1, calibration and the precision-recall curve on benchmark folders, by the scorer that comes with them.

python benchmarks/accuracy.py --bench DIR --work DIR [--plot FILE] [--model DIR] [--precision P]

DIR holds score.py and the folders allslots, knowledgenet and redocred.
"""

import argparse
import runpy
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

from slotfill.client import Settings, SlotFiller, as_queries, make_options, write_results

FOLDERS = ("allslots", "knowledgenet", "redocred")
STEPS = [step / 50 for step in range(5, 51)]  # of confidence


class Judge:
    def __init__(self, args: argparse.Namespace, name: str) -> None:
        self.scorer = runpy.run_path(str(args.bench / "score.py"))
        self.folder, self.run_file = args.bench / name, args.work / f"{name}.tsv"
        self.settings = Settings(model=args.model, precision=args.precision)

    def run(self, **choices: Any) -> dict[str, list[tuple[Any, ...]]]:
        options = make_options(**choices)
        with SlotFiller(corpus=self.folder / "corpus.jsonl", settings=self.settings) as filler:
            answers = filler.answers(as_queries(self.folder / "queries.jsonl"), options)
            write_results(answers, "tac2014", self.run_file, options)
        return self.scorer["read_run"](self.run_file)

    def counts(self, run: dict[str, list[tuple[Any, ...]]], least: float) -> Counter[str]:
        kept = {query: [fill for fill in fills if -fill[0] >= least] for query, fills in run.items()}
        return sum(self.scorer["score"](self.folder, kept)[0].values(), Counter())


def calibration_error(curve: list[Counter[str]]) -> float:
    """The gap between confidence and the share of right fills, averaged over bins of 0.1 by their sizes."""
    gaps, fills = Counter[int](), 0
    for at, (above, higher) in enumerate(pairwise(curve)):
        right, wrong = above["right"] - higher["right"], above["wrong"] - higher["wrong"]
        gaps[at // 5] += right - (right + wrong) * (STEPS[at] + STEPS[at + 1]) / 2
        fills += right + wrong
    return sum(map(abs, gaps.values())) / fills


def plot(curves: dict[str, list[dict[str, float]]], path: Path) -> None:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.5, 4.2), layout="constrained").subplots()
    for name, points in curves.items():
        (line,) = axes.plot([p["recall"] for p in points[:-1]], [p["precision"] for p in points[:-1]], label=name)
        for least, point in zip(STEPS, points):
            if least in (0.2, 0.5, 0.7, 0.9):
                axes.plot(point["recall"], point["precision"], "o", color=line.get_color(), markersize=4)
                axes.annotate(
                    str(least), (point["recall"], point["precision"]), (4, 4), textcoords="offset points", size=8
                )
    axes.set(xlabel="recall, %", ylabel="precision, %", title="Fills at or above each --min-confidence", ylim=(50, 101))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    axes.figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bench", type=Path, required=True, metavar="DIR")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="also measure calibration, and draw the curves")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--precision", default="auto")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    curves = {}
    for name in FOLDERS:
        judge = Judge(args, name)
        figures = judge.scorer["figures"]
        if args.plot:
            run = judge.run(min_confidence=STEPS[0])
            curve = [judge.counts(run, least) for least in STEPS[:-1]] + [Counter()]
            curves[name] = list(map(figures, curve))
            sure = curves[name][STEPS.index(0.9)]["precision"]
            print(f"{name}: calibration error {calibration_error(curve):.3f}; {sure} % right at 0.9 or more")
        print(f"{name}: {figures(judge.counts(judge.run(), 0))}", flush=True)
    if args.plot:
        plot(curves, args.plot)


if __name__ == "__main__":
    main()
