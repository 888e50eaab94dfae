"""One cluster of real processes for all these tests, over an invented archive."""

import json
import os
import shutil
from itertools import product
from pathlib import Path

import pytest
from queue_rig import Rig

from slotfill.client import Query, Settings, build_index, fill
from slotfill.core.settings import SHIPPED_MODELS

PEOPLE = [
    " ".join(name)
    for name in product("Ines Tomas Sigrid Anders Odile Pavel".split(), "Varga Holt Brandt Okafor Moreau Salo".split())
]
TOWNS = "Bergen Lyon Porto Gdansk Leeds".split()
POISONED = {
    "harmless": "Livia Castell was born in Turin.",
    "fatal": "Livia Castell grows hemlock.",
    "faulty": "Livia Castell grows nightshade.",
}


def _documents():
    for number, name in enumerate(PEOPLE):
        yield f"birth-{number}", f"{name} was born in {TOWNS[number % 5]} on 4 March {1940 + number}.", "2019-05-02"
        yield f"work-{number}", f"{name} is a director of Norvik Marine.", "2021-01-07"
    for number in range(40):  # with those above, more for Norvik Marine than one unit holds
        yield f"yard-{number}", f"Norvik Marine, based in Bergen, built {number + 2} ferries.", None
    yield from ((key, text, None) for key, text in POISONED.items())


@pytest.fixture(scope="package")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    rows = (json.dumps({"id": key, "text": text, "date": date}) for key, text, date in _documents())
    (folder / "corpus.jsonl").write_text("\n".join(rows))
    build_index(folder / "corpus.jsonl", folder / "index")
    shutil.copytree(SHIPPED_MODELS, folder / "models")  # a copy, which a test may change
    return folder


@pytest.fixture(scope="package")
def names():
    people = [Query(f"p{number}", name, "PER") for number, name in enumerate(PEOPLE)]
    return [Query("norvik", "Norvik Marine", "ORG"), *people, Query("nobody", "Quentin Ashgrove", "PER")]


@pytest.fixture(scope="package")
def embedded(archive):
    """What `slotfill run` answers."""
    settings = Settings(model=archive / "models", precision="float32", threads=1)
    return lambda queries, **choices: fill(queries, index=archive / "index", settings=settings, **choices)


@pytest.fixture(scope="package")
def expected(embedded, names):
    answers = embedded(names)
    assert sum(bool(answer.fills) for answer in answers) > len(names) / 2
    return answers


@pytest.fixture(scope="package")
def shared_rig(tmp_path_factory, archive):
    with Rig(
        tmp_path_factory.mktemp("cluster"),
        index=archive / "index",
        model=archive / "models",
        precision="float32",
        lease=3,
        allow_classifiers="faulty_classifiers:Dies,faulty_classifiers:Hangs",
    ) as rig:
        rig.environment["PYTHONPATH"] = os.pathsep.join(
            [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
        )
        rig.start_redis()
        yield rig


@pytest.fixture
def rig(shared_rig):
    """The cluster, with a worker of each kind. A test may leave some stopped."""
    shared_rig.start_missing()
    yield shared_rig
    print(shared_rig.log.read_text()[-6000:])  # shown if the test fails


@pytest.fixture
def submit(rig, names):
    return lambda: rig.cluster.submit(names)
