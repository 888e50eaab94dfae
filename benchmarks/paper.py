"""Redoes the paper's three tables on open data, and writes the page that shows them.

Models and token scores are kept in --work and used again; empty that folder to train afresh.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from slotfill.annotation.stage import Annotation
from slotfill.classification import cnn, logreg
from slotfill.classification.descriptors import describe_tree
from slotfill.classification.marked import marked_sentences
from slotfill.classification.registry import classifier_class
from slotfill.client import SlotFiller, make_options, write_results
from slotfill.client.cli import main as slotfill
from slotfill.core.passages import Passage
from slotfill.core.records import Document, Query
from slotfill.core.settings import Settings
from slotfill.formats.corpus import read_corpus
from slotfill.formats.queries import read_queries
from slotfill.training.cnn import fit_cnn, vectors_in_use
from slotfill.training.distant.labelling import is_held_out
from slotfill.training.examples import Example, examples_of
from slotfill.training.gum import read_gum
from slotfill.training.logreg import fit_logreg
from slotfill.training.records import Record, read_records
from slotfill.training.scoring.models import cases_of, score_cases
from slotfill.training.syntax import score_syntax
from slotfill.training.vectors import read_vectors

SETTINGS = Settings(threads=1)
PARSED = make_options(classifier="logreg")
ARTICLE_WORDS = 300
TEST_RECORDS = 500
LEAST_TOKENS = 10  # that a slot must have in a test set to be ranked
PERCENTILES = (50, 75, 90, 95)
TRANSFERS = [("infoboxes", "infoboxes"), ("infoboxes", "labelled"), ("labelled", "labelled"), ("both", "labelled")]
SYSTEMS = {"logreg": "logreg", "cnn": "cnn", "cnn without trees": "cnn", "transformer": "transformer"}


class Experiments:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.work = args, args.work
        self.work.mkdir(parents=True, exist_ok=True)

    def kept(self, name: str, compute: Callable[[], Any]) -> Any:
        path = self.work / f"{name}.json"
        if not path.exists():
            path.write_text(json.dumps(compute()))
        return json.loads(path.read_text())

    @cached_property
    def records(self) -> dict[str, list[Record]]:
        distant = self.work / "infoboxes.jsonl"
        command = ["distant", str(self.args.infoboxes), "--max-words", str(ARTICLE_WORDS), "--threads", "1"]
        if not distant.exists() and (code := slotfill([*command, "-o", str(distant)])):
            sys.exit(code)
        labelled = [record for record in read_records(self.args.labelled) if record.entities]
        return {"infoboxes": read_records([distant]), "labelled": labelled}

    @cached_property
    def examples(self) -> dict[str, list[Example]]:
        examples = {source: examples_of(records, SETTINGS, PARSED.needs) for source, records in self.records.items()}
        return examples | {"both": examples["infoboxes"] + examples["labelled"]}

    def test_records(self, source: str) -> list[Record]:
        """Held-out records, evenly drawn. A labelled one must cover every slot."""
        held = [r for r in self.records[source] if is_held_out(r) and (source == "infoboxes" or r.covers == "all")]
        return held[:: 1 + len(held) // TEST_RECORDS]

    def sizes(self) -> dict[str, list[int]]:
        """For each source: its records, those that train the first two tables, and those that test."""
        return {
            source: [len(records), sum(not is_held_out(record) for record in records), len(self.test_records(source))]
            for source, records in self.records.items()
        }

    def token_scores(self) -> dict[str, dict[str, float]]:
        cases = {source: cases_of(self.test_records(source), SETTINGS, PARSED) for source in self.records}
        scores = {}
        for source, target in TRANSFERS:
            folder = self.work / f"from-{source}"
            if not (folder / logreg.FILE).exists():
                fit_logreg([example for example in self.examples[source] if not is_held_out(example.record)], folder)
            tokens = score_cases(cases[target], replace(SETTINGS, model=folder), PARSED).tokens
            scores[f"{source} to {target}"] = {slot: n.f1 for slot, n in tokens.items() if n.answers >= LEAST_TOKENS}
        return scores

    def settings(self, system: str) -> Settings:
        """With the system trained on all the labelled records. The transformer is the shipped one."""
        folder = self.work / system.replace(" ", "-")
        if system == "logreg" and not (folder / logreg.FILE).exists():
            fit_logreg(self.examples["labelled"], folder)
        if SYSTEMS[system] == "cnn" and not (folder / cnn.FILE).exists():
            vectors = read_vectors(self.args.vectors) if self.args.vectors else vectors_in_use(SETTINGS)
            fit_cnn(self.examples["labelled"], vectors, folder, SETTINGS, trees=system == "cnn")
        return replace(SETTINGS, model=folder)

    def whole_system(self, system: str) -> tuple[list[dict[str, float]], float]:
        """The benchmark's figures under each preset, and the queries a second of the first run."""
        queries, run = read_queries(self.args.benchmark / "queries.jsonl"), self.work / "run.tsv"
        figures, seconds = [], []
        with SlotFiller(corpus=self.args.benchmark / "corpus.jsonl", settings=self.settings(system)) as filler:
            for preset in ("default", "paper"):
                options = make_options(classifier=SYSTEMS[system], preset=preset)
                list(filler.answers([], options))  # loads the models
                answers, took = timed(list, filler.answers(queries, options))
                write_results(answers, "tac2014", run, options)
                scorer = [sys.executable, self.args.benchmark.parent / "score.py", self.args.benchmark, run, "--json"]
                figures.append(json.loads(subprocess.check_output(scorer)))
                seconds.append(took)
        return figures, len(queries) / seconds[0]

    @cached_property
    def passages(self) -> list[tuple[Query, Passage]]:
        documents = [item for item in read_corpus([self.args.benchmark / "corpus.jsonl"]) if isinstance(item, Document)]
        queries = read_queries(self.args.benchmark / "queries.jsonl")
        pairs = [(query, document) for query in queries for document in documents if query.name in document.text]
        return [(r.query, passage) for r in Annotation(SETTINGS).annotate(pairs, PARSED) for passage in r.passages]

    def tokens_a_second(self, system: str) -> float:
        """Of classification alone, counting only the tokens that it scores."""
        classifier = classifier_class(SYSTEMS[system])(self.settings(system))
        classifier.classify(self.passages[:20])
        if system == "transformer":
            sentences = [sentence for _, passage in self.passages for sentence in passage.sentences]
        else:
            sentences = [marked.sentence for pair in self.passages for marked in marked_sentences(*pair).values()]
        return sum(len(sentence.words) for sentence in sentences) / timed(classifier.classify, self.passages)[1]


def timed(work: Callable[[Any], Any], argument: Any) -> tuple[Any, float]:
    """The result, and the processor time that it took with no tree features at hand."""
    describe_tree.cache_clear()
    start = time.process_time()
    return work(argument), time.process_time() - start


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def page(experiments: Experiments) -> str:
    sizes, tokens = experiments.kept("sizes", experiments.sizes), experiments.kept("tokens", experiments.token_scores)
    percentiles = [
        [name, str(len(scores)), *(f"{value:.3f}" for value in np.percentile(list(scores.values()), PERCENTILES))]
        for name, scores in tokens.items()
    ]
    ranked = ["infoboxes to infoboxes", "both to labelled"]
    best = [[f"`{slot}` {f1:.3f}" for slot, f1 in sorted(tokens[n].items(), key=lambda s: -s[1])[:5]] for n in ranked]
    systems = {system: experiments.whole_system(system) for system in SYSTEMS}
    speeds = {system: experiments.tokens_a_second(system) for system in SYSTEMS}
    accuracy = [
        [system, preset, *(f"{figure[name]:.1f}" for name in ("recall", "precision", "f1", "macro_f1"))]
        for system, (figures, _) in systems.items()
        for preset, figure in zip(("default", "paper"), figures)
    ]
    speed = [[system, f"{round(speeds[system], -2):,.0f}", f"{systems[system][1]:.0f}"] for system in SYSTEMS]
    return (Path(__file__).with_name("paper-results.template.md").read_text(encoding="utf-8")).format(
        hardware=experiments.args.hardware,
        sizes=sizes,
        article_words=ARTICLE_WORDS,
        least_tokens=LEAST_TOKENS,
        percentiles=table(["trained and tested on", "slots", "median", "75th", "90th", "95th"], percentiles),
        best=table(ranked, zip(*best)),
        accuracy=table(["classifier", "preset", "recall", "precision", "F1", "macro F1"], accuracy),
        tree_gain=systems["cnn"][0][0]["f1"] - systems["cnn without trees"][0][0]["f1"],
        speed=table(["classifier", "tokens a second, classification", "queries a second, whole system"], speed),
        speed_ratio=speeds["cnn"] / speeds["transformer"],
        syntax=score_syntax(read_gum(experiments.args.gum, "dev", "test"), SETTINGS),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path, nargs="+", required=True, metavar="RECORDS")
    parser.add_argument("--infoboxes", type=Path, required=True, metavar="ARTICLES")
    parser.add_argument("--gum", type=Path, required=True)
    parser.add_argument("--benchmark", type=Path, required=True, help="a folder, with score.py beside it")
    parser.add_argument("--vectors", type=Path, help="word vectors as text; by default the shipped cnn's")
    parser.add_argument("--hardware", required=True, help="the processor, in words")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parent.parent / "docs" / "paper-results.md")
    args = parser.parse_args()
    args.output.write_text(page(Experiments(args)), encoding="utf-8")


if __name__ == "__main__":
    main()
