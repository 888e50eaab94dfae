"""Retrains the default models: `python data/retrain.py SOURCES OUT`. Run it again to resume. See data/README.md."""

import argparse
import csv
import gzip
import json
import re
import zlib
from collections.abc import Iterator
from itertools import islice, starmap
from pathlib import Path
from typing import Any

import msgspec

from slotfill.annotation import pronouns, recogniser
from slotfill.classification import transformer
from slotfill.classification.tagger import Tagger
from slotfill.core.records import Document
from slotfill.core.settings import Options, Settings
from slotfill.neural.runtime import load_network
from slotfill.training import teacher
from slotfill.training.distillation import distil
from slotfill.training.examples import examples_of
from slotfill.training.given_names import count_given_names
from slotfill.training.gum import read_dependencies
from slotfill.training.lessons import lessons_of, passages_in
from slotfill.training.names import train_names
from slotfill.training.pretrained import export_pieces
from slotfill.training.pronouns import accuracy, choices_of, read_conllu, read_gap, train_pronouns
from slotfill.training.records import Record, read_records
from slotfill.training.scoring.models import cases_of
from slotfill.training.tagger import train_tagger
from slotfill.training.weighing import train_weighing

HERE = Path(__file__).parent
HELD_OUT = 12  # one fully labelled record in so many
EPOCHS = {"tagger": 5, "teacher": 4, "student": 6}
HEADS, DROPPED = 4, (3, 5, 8, 9)  # without these of the twelve blocks, the held-out loss rises least
# The teacher reads `allslots` twice, as the other labels drift from its conventions, and these too, mostly news.
READ_TWICE = re.compile(r"(w[acdefhi]|news)\d")


def json_lines(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def public_texts(sources: Path) -> dict[str, str]:
    """The documents, by id, that share no text with a benchmark."""
    files = "corpus/wikipedia", "corpus/wikinews", "train/docred", "train/knowledgenet"
    texts = {row["id"]: row["text"] for file in files for row in json_lines(sources / f"{file}.jsonl.gz")}
    with gzip.open(sources / "train/gap-development.tsv.gz", "rt", encoding="utf-8") as lines:
        texts |= {row["ID"]: row["Text"] for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)}
    excluded = set((HERE / "excluded.txt").read_text().split())
    return {key: text for key, text in texts.items() if key not in excluded}


def own_records(texts: dict[str, str]) -> list[Record]:
    """The passages written for this project, and its labels joined to the public texts that they are for."""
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
    texts, twice = public_texts(sources), {record.id for record in full}
    full = (full + own_records(texts))[::every]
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
        articles = [text for key, text in texts.items() if key.startswith("wiki-")]
        count_given_names([*articles, *(record.text for record in full + public["docred"])], out / "given-names.txt")
    if not (out / recogniser.FILE).exists():
        train_names(public["docred"] + full, out, settings)
    if not (out / pronouns.FILE).exists():
        retrain_pronouns(sources, out, settings)
    if not (out / transformer.FILE).exists():
        train_tagger(full + public["knowledgenet"], out, settings, EPOCHS["tagger"])
    if load_network(Tagger, transformer.FILE, settings).heads != HEADS:
        examples = examples_of(full + public["knowledgenet"], settings)
        if not (out / teacher.FILE).exists():
            again = [e for e in examples if e.record.id in twice or READ_TWICE.match(str(e.record.id))]
            teacher.train_teacher(examples + again, out, settings, EPOCHS["teacher"])
        documents = [*islice(texts.items(), 0, None, every), *((str(record.id), record.text) for record in full)]
        passages = [(e.query, e.passage) for e in examples] + list(
            passages_in(list(starmap(Document, documents)), settings)
        )
        lessons = lessons_of(passages, teacher.load_teacher(settings), load_network(Tagger, transformer.FILE, settings))
        distil(lessons, out, settings, EPOCHS["student"], HEADS, DROPPED)
    train_weighing(cases_of(read_records([out / "held-out.jsonl"]), settings, Options()), out, settings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, help="the folder with train/ and corpus/")
    parser.add_argument("out", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="a trial run, on every Nth record")
    main(**vars(parser.parse_args()))
