import json
import re
from pathlib import Path

from slotfill.client import fill, rows
from slotfill.formats.schema import read_schema


def test_the_examples_in_the_manual_give_the_row_that_it_shows(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    for name, content in re.findall(r"```\w+ (\S+)\n(.*?)```", manual, re.DOTALL):
        (tmp_path / name).write_text(content, encoding="utf-8")
    shown = json.loads(re.findall(r"```json\n(.*?)```", manual, re.DOTALL)[0])
    found = rows(fill(tmp_path / "names.csv", corpus=tmp_path / "stories.jsonl"))
    assert shown in [row | {"confidence": shown["confidence"]} for row in found]
    assert [bool(slot.question) for slot in read_schema(tmp_path / "slots.yaml")] == [True, True, False]
