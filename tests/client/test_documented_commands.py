"""The manual's commands on pages that have no test of their own."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from slotfill.client.cli import build_parser
from slotfill.client.commands.demo import STORIES
from slotfill.formats.schema import read_schema
from slotfill.training.distant.mapping import read_mapping

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language=r"\w*"):
    found = re.findall(r"^```(.*?)\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [content for label, content in found if re.fullmatch(language, label)]


def commands(page):
    return [shlex.split(line)[1:] for line in re.findall(r"^slotfill .*", "".join(blocks(page)), re.MULTILINE)]


@pytest.mark.parametrize("page", ["distant.md", "evaluate.md", "own-slots.md", "retrieval.md", "stanza.md"])
def test_commands_that_need_a_readers_own_files_are_well_formed(page):
    assert [build_parser().parse_args(command).handler for command in commands(page)]


def test_the_reports_commands_run(slotfill, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORIES, "stories")
    Path("names.csv").write_text("name,type\nInes Varga,person\n")
    assert {slotfill(*command)[0] for command in commands("report.md")} == {0}
    assert "1961-03-04" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("page, read", [("own-slots.md", read_schema), ("distant.md", lambda f: read_mapping([f]))])
def test_yaml_examples_load(tmp_path, page, read):
    examples = {tmp_path / f"{number}.yaml": content for number, content in enumerate(blocks(page, "yaml"))}
    for path, content in examples.items():
        path.write_text(content, encoding="utf-8")
    assert examples and all(map(read, examples))
