"""Retrains the default models: `python data/retrain.py SOURCES OUT`. Run it again to resume. See data/README.md."""

import argparse
import csv
import gzip
import json
import re
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from slotfill.annotation import pronouns, recogniser
from slotfill.classification import transformer
from slotfill.core.settings import Options, Settings
from slotfill.neural.weights import load_weights, save_weights
from slotfill.training.given_names import count_given_names
from slotfill.training.gum import read_dependencies
from slotfill.training.names import train_names
from slotfill.training.pretrained import export_pieces
from slotfill.training.pronouns import accuracy, choices_of, read_conllu, read_gap, train_pronouns
from slotfill.training.records import Record, read_records
from slotfill.training.scoring.models import cases_of
from slotfill.training.tagger import train_tagger
from slotfill.training.weighing import train_weighing

HERE = Path(__file__).parent
HELD_OUT = 12  # one fully labelled record in so many
# Epochs, and the blocks dropped first: without these two, the held-out loss of twelve blocks rises least.
ROUNDS = ((3, ()), (2, (3, 9)), (1, ()), (1, ()))
# The last round reads only `allslots`, whose conventions the longer rounds drift from, and these, mostly news.
LAST_READ = re.compile(r"(w[acdefhi]|news)\d")
SHARES = {2: 0.3, 3: 0.3, 4: 0.4}  # of these rounds' weights in the mean


def json_lines(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def own_records(sources: Path) -> list[Record]:
    """The passages written for this project, and its labels joined to the public texts that they are for."""
    files = {"wikipedia": "corpus/wikipedia", "wikinews": "corpus/wikinews", "docred": "train/docred"}
    texts = {row["id"]: row["text"] for file in files.values() for row in json_lines(sources / f"{file}.jsonl.gz")}
    with gzip.open(sources / "train/gap-development.tsv.gz", "rt", encoding="utf-8") as lines:
        texts |= {row["ID"]: row["Text"] for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)}
    records = read_records([HERE / "written.jsonl.gz"])
    for row in json_lines(HERE / "labels.jsonl.gz"):
        text = texts[row["ref"]][slice(*row["span"])]
        entities = [entity | {"name": text[slice(*entity["name"])]} for entity in row["entities"]]
        records.append(msgspec.convert(row | {"text": text, "entities": entities}, Record))
    return records


def is_held_out(record: Record) -> bool:
    return record.covers == "all" and zlib.crc32(str(record.id).encode()) % HELD_OUT == 0


def retrain_pronouns(sources: Path, out: Path, settings: Settings) -> None:
    def choices(gap: str, *splits: str) -> tuple[list[Any], list[Any]]:
        documents = read_dependencies(sources / "train/gum.tar.gz", *splits)
        pairs = list(read_gap(sources / f"train/gap-{gap}.tsv.gz"))
        return choices_of(pairs, settings), choices_of(list(map(read_conllu, documents)), settings)

    gap, gum = choices("development", "train")
    weights = train_pronouns(gap + gum, out)
    gap, gum = choices("validation", "dev", "test")
    print(f"pronouns right: GAP {accuracy(gap, weights):.1%}, GUM {accuracy(gum, weights):.1%}")


def main(sources: Path, out: Path, every: int) -> None:
    public = {name: read_records([sources / f"train/{name}.jsonl.gz"])[::every] for name in ("knowledgenet", "docred")}
    full = read_records(sources / f"train/{name}.jsonl.gz" for name in ("allslots", "allslots-written"))
    last = {record.id for record in full}
    full = (full + own_records(sources))[::every]
    out.mkdir(parents=True, exist_ok=True)
    for name, part in {
        "training": [r for r in full if not is_held_out(r)],
        "held-out": filter(is_held_out, full),
    }.items():
        (out / f"{name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(part))
    full = [record for record in full if not is_held_out(record)]
    settings = Settings(model=out)

    if not (out / "given-names.txt").exists():
        export_pieces(out)
        excluded = (HERE / "excluded.txt").read_text().split()
        articles = [r["text"] for r in json_lines(sources / "corpus/wikipedia.jsonl.gz") if r["id"] not in excluded]
        count_given_names([*articles, *(record.text for record in full + public["docred"])], out / "given-names.txt")
    if not (out / recogniser.FILE).exists():
        train_names(public["docred"] + full, out, settings)
    if not (out / pronouns.FILE).exists():
        retrain_pronouns(sources, out, settings)
    # Each round goes on from the one before, which also teaches the slots that KnowledgeNet's labels leave open.
    for number, (epochs, dropped) in enumerate(ROUNDS):
        if not (done := out / f"round-{number + 1}.safetensors").exists():
            records = full + public["knowledgenet"]
            if number == len(ROUNDS) - 1:
                records = [record for record in full if record.id in last or LAST_READ.match(str(record.id))]
            train_tagger(records, out, settings, epochs, number, go_on=number > 0, dropped=dropped)
            shutil.copyfile(out / transformer.FILE, done)
    tensors, configs = zip(*(load_weights(out / f"round-{number}.safetensors") for number in SHARES))
    mean = {name: sum(own[name] * share for own, share in zip(tensors, SHARES.values())) for name in tensors[0]}
    save_weights(out / transformer.FILE, mean, configs[0])
    train_weighing(cases_of(read_records([out / "held-out.jsonl"]), settings, Options()), out, settings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="the folder with train/ and corpus/")
    parser.add_argument("out", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="a trial run, on every Nth record")
    main(**vars(parser.parse_args()))
