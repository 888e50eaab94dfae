"""`slotfill evaluate RUN --key KEY`. The files in tac/ are invented; expected.json has NIST's figures for them."""

import json
from pathlib import Path

import pytest

from slotfill.client.cli import main
from slotfill.core.slots import SLOTS

TAC = Path(__file__).with_name("tac")
EXPECTED = json.loads((TAC / "expected.json").read_text())


@pytest.fixture
def evaluate(capsys, tmp_path):
    def run(run, key, *flags):
        """Files, or their lines with | for a tab."""
        for name, lines in (("run", run), ("key", key)):
            content = lines.read_bytes() if isinstance(lines, Path) else "\n".join(lines).replace("|", "\t").encode()
            (tmp_path / name).write_bytes(content)
        code = main(["evaluate", str(tmp_path / "run"), "--key", str(tmp_path / "key"), "--json", *map(str, flags)])
        out, err = capsys.readouterr()
        return (json.loads(out) if code == 0 else code), err

    return run


def judged(slot, filler, judgment, group, doc="d1"):
    return f"1|Q1:{slot}|{doc}|{filler}|1-2|3-4|0-9|C|C|C|{judgment}|{group}"


def answered(slot, filler, doc="d1"):
    return f"Q1|{slot}|run|{doc}|{filler}|1-2|3-4|0-9|0.5"


def counts(figures):
    return figures["right"], figures["responses"], figures["answers"]


@pytest.mark.parametrize("year, flags", [(year, flags) for year in EXPECTED for flags in EXPECTED[year]])
def test_every_figure_is_nists(evaluate, year, flags):
    options = [f"--{flag}" for flag in flags.split("+") if flag != "strict"]
    figures, err = evaluate(TAC / f"{year}.run.tsv", TAC / f"{year}.key.tsv", *options)
    assert {name: figures[name] for name in EXPECTED[year][flags]} == pytest.approx(EXPECTED[year][flags], abs=1e-6)
    assert (figures["year"], err) == (int(year), "")


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(evaluate, tmp_path):
    files = [TAC / "2013.run.tsv", TAC / "2013.key.tsv"]
    for file in files:
        (tmp_path / file.name).write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert evaluate(*(tmp_path / file.name for file in files)) == evaluate(*files)


def test_the_table_gives_each_slot_and_the_unjudged_share(capsys):
    assert main(["evaluate", str(TAC / "2013.run.tsv"), "--key", str(TAC / "2013.key.tsv")]) == 0
    out = capsys.readouterr().out
    assert ["per:title", "0.5714", "1.0000", "0.7273", "4", "7", "4"] in map(str.split, out.splitlines())
    assert "never judged 4 of 19 responses (21.1%)" in out


@pytest.mark.parametrize("flag", ["--slot-list", "--slots"])
def test_a_list_of_slots_counts_those_that_the_run_leaves_out(evaluate, tmp_path, flag):
    key = [judged("per:title", "pilot", "C", 1), judged("per:spouse", "Teo Velk", "C", 1)]
    run = [answered("per:title", "pilot"), answered("per:age", "3")]
    (tmp_path / "pairs").write_text("Q1:per:title\nQ1:per:spouse\n")
    assert counts(evaluate(run, key)[0]) == (1, 2, 1)
    assert counts(evaluate(run, key, flag, tmp_path / "pairs")[0]) == (1, 1, 2)
    assert counts(evaluate(run, key, "--slots", "per:age")[0]) == (0, 1, 0)


def test_a_better_judgment_of_one_filler_moves_its_class(evaluate):
    key = [judged("per:age", "58", "R", 1), judged("per:age", "58", "C", 2, "d2")]
    figures, _ = evaluate([answered("per:age", "58", "d3")], key, "--anydoc")
    assert counts(figures) == (1, 1, 2)  # in 2013 a single slot that was ever known and ever new has two answers
    assert counts(figures["novel"]) == (1, 1, 1)


def test_an_unknown_slot_is_wrong_unless_the_key_has_an_answer_for_it(evaluate):
    key = [judged("per:awards", "Essel Prize", "C", 1), judged("per:title", "pilot", "C", 1)]
    figures, err = evaluate([answered("per:awards", "Essel Prize"), answered("per:pets", "Rex")], key)
    assert counts(figures) == (0, 1, 0)
    assert "per:awards, per:pets" in err


def test_a_malformed_key_line_is_named_and_skipped(evaluate):
    key = [judged("per:title", "pilot", "C", 1), "2|Q1:per:title|d1", judged("per:title", "cook", "C", "x"), "3|Q|NIL"]
    figures, err = evaluate([answered("per:title", "pilot")], key)
    assert counts(figures) == (1, 1, 1)
    assert ["key, line 2: has 3 columns" in err, "key, line 3: has the class 'x'" in err] == [True, True]
    assert "line 4" not in err


def test_a_run_of_another_year_needs_anydoc(evaluate):
    files = TAC / "2014.run.tsv", TAC / "2013.key.tsv"
    code, err = evaluate(*files)
    assert code == 2 and "--anydoc" in err
    assert evaluate(["Q1|per:age|r|d:0-9|58|d:1-2|0.5"], [judged("per:age", "58", "C", 1)], "--anydoc")[0]["f1"] == 1


@pytest.mark.parametrize(
    "run, key, message",
    [
        ([answered("per:age", "5"), answered("per:age", "6")], [judged("per:age", "5", "C", 1)], "run, line 2"),
        ([answered("per:age", "5"), "Q1|per:title|run|d1|cook"], [judged("per:age", "5", "C", 1)], "run, line 2"),
        (['{"query": "Q1"}'], [judged("per:age", "5", "C", 1)], "not a TAC run"),
        ([answered("per:age", "5")], [answered("per:age", "5")], "not a TAC key"),
        (["Q1|per:age|r|NIL"], [f"1|Q1:per:age|d1|{j}|1|5|0|1:2|1|0:9" for j in (1, -1)], "key, line 2"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_place(evaluate, run, key, message):
    code, err = evaluate(run, key)
    assert code == 2 and message in err and err.count("\n") == 1


@pytest.mark.parametrize("year", EXPECTED)
def test_naming_every_slot_changes_nothing(evaluate, year):
    files = TAC / f"{year}.run.tsv", TAC / f"{year}.key.tsv"
    assert evaluate(*files, "--slots", ",".join(SLOTS)) == evaluate(*files)
