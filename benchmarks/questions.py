"""Five slots asked as questions through --schema, against the baseline that puts the same questions to the same model.

python benchmarks/questions.py BENCH [--every N] [--work DIR]

BENCH holds allslots/, score.py and qa_baseline.py. The baseline's run is kept in DIR and not made twice.
"""

import argparse
import json
import runpy
import sys
import tempfile
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path

from slotfill.client.cli import main as slotfill

SLOTS = ("per:date_of_birth", "per:spouse", "per:schools_attended", "org:founded_by", "org:city_of_headquarters")
THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9)  # the baseline's default is 0.7


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--every", type=int, default=4, help="only every Nth query")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "slotfill-questions")
    args = parser.parse_args()
    data, work = args.bench / "allslots", args.work / str(args.every)
    work.mkdir(parents=True, exist_ok=True)
    baseline, scorer = (runpy.run_path(str(args.bench / name)) for name in ("qa_baseline.py", "score.py"))
    questions = baseline["QUESTIONS"]
    for slot in questions.keys() - SLOTS:
        del questions[slot]

    if not (work / "baseline.tsv").exists():
        sys.argv = ["qa_baseline.py", str(data), "--every", str(args.every), "--threshold", str(THRESHOLDS[0])]
        with (work / "partial.tsv").open("w") as run, redirect_stdout(run):
            baseline["main"]()
        (work / "partial.tsv").replace(work / "baseline.tsv")
    schema = {slot: {"question": question.format("{name}")} for slot, question in questions.items()}
    (work / "schema.yaml").write_text(json.dumps({"slots": schema}))
    (work / "queries.jsonl").write_text("\n".join((data / "queries.jsonl").read_text().split("\n")[:: args.every]))
    command = ["run", "--corpus", data / "corpus.jsonl", "--queries", work / "queries.jsonl", "--format", "tac2014"]
    command += ["--schema", work / "schema.yaml", "--slots", ",".join(SLOTS), "-o", work / "slotfill.tsv"]
    slotfill(list(map(str, command)))

    runs = [(f"baseline at {least}", "baseline.tsv", least) for least in THRESHOLDS] + [("slotfill", "slotfill.tsv", 0)]
    for title, file, least in runs:
        lines = scorer["read_run"](work / file)
        kept = {query: [line for line in own if -line[0] >= least] for query, own in lines.items()}
        counts = scorer["score"](data, kept, args.every)[0]
        total = scorer["figures"](sum((counts[slot] for slot in SLOTS), Counter()))
        print(f"{title:18}", total, {slot: scorer["figures"](counts[slot])["f1"] for slot in SLOTS})


if __name__ == "__main__":
    main()
