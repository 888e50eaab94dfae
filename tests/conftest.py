"""A few invented stories, their queries and their index, for any test that needs the whole pipeline."""

import json
import os

import pytest
from hypothesis import settings

from slotfill.core.records import Document, Query

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

STORIES = (
    Document(
        "birth",
        "Ines Varga was born in Szeged on 4 March 1961. She studied at Delft University of Technology.",
        "2019-05-02",
    ),
    Document(
        "chief",
        "Ines Varga, 58, is the chief executive of Norvik Marine. Varga is married to Tomas Lindqvist.",
        "2019-11-18",
    ),
    Document(
        "firm",
        "Norvik Marine is a shipbuilder based in Bergen. The company was founded in 1952 by Sigrid Dahl.",
        "2021-01-07",
    ),
    Document("court", "Marta Varga, a bookkeeper, was charged with fraud on Thursday. Varga denies it.", "2021-06-11"),
    Document("obituary", "Anders Holt, a painter, died of pneumonia in Oslo on 9 June 2020. He was 91."),
)
QUERIES = (
    Query("varga", "Ines Varga", "PER"),
    Query("norvik", "Norvik Marine", "ORG"),
    Query("holt", "Anders Holt", "PER"),
    Query("nobody", "Odile Marchetti", "PER"),
)


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """No test sees the developer's settings or touches their cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SLOTFILL_")]:
            patch.delenv(name)
        patch.setenv("SLOTFILL_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def stories():
    return STORIES


@pytest.fixture(scope="session")
def queries():
    return QUERIES


def _json_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    rows = ({"id": story.id, "text": story.text, "date": story.date} for story in STORIES)
    return _json_lines(tmp_path_factory.mktemp("corpus") / "stories.jsonl", rows)


@pytest.fixture(scope="session")
def queries_file(tmp_path_factory):
    rows = ({"id": query.id, "name": query.name, "type": query.type} for query in QUERIES)
    return _json_lines(tmp_path_factory.mktemp("queries") / "queries.jsonl", rows)


@pytest.fixture(scope="session")
def story_index(tmp_path_factory, corpus_file):
    from slotfill.client import build_index

    index = tmp_path_factory.mktemp("index")
    build_index(corpus_file, index)
    return index
