import csv
import json
import os
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotfill.core.errors import InputError
from slotfill.core.records import Answer, Query, Skipped
from slotfill.core.settings import Options
from slotfill.formats.results import FORMATS, format_of, rows, write_results, write_summary

VARGA = Query("Q1", "Ines Varga", "PER")
BORN = "Ines Varga (born 4 March 1961) runs Norvik."


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "out"

    def write(format, *answers, **options):
        write_results(answers, format, path, Options(**options))
        return path.read_bytes().decode()

    return write


def answer(*fills, query=VARGA, **about):
    return Answer(query, fills, **{"matched": 1, "read": 1, "named": 1, **about})


def columns(run):
    return [line.split("\t") for line in run.splitlines()]


def sheet(text):
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines(keepends=True)))


@pytest.fixture(scope="module")
def born(fill_of):
    rival = fill_of("per:date_of_birth", "Ines Varga, born in 1962.", "1962", value="1962-XX-XX", confidence=0.6)
    return fill_of("per:date_of_birth", BORN, "4 March 1961", value="1961-03-04", rivals=(rival,))


def test_a_json_row_has_the_evidence_the_rivals_and_the_notes(write, born):
    given = answer(born, notes=("These may be several people.",))
    row = json.loads(write("jsonl", given))
    assert [row] == list(rows([given]))
    assert row.pop("rivals")[0]["value"] == "1962-XX-XX"
    assert row == {
        "query": "Q1",
        "name": "Ines Varga",
        "slot": "per:date_of_birth",
        "value": "1961-03-04",
        "confidence": 0.9,
        "evidence": [
            {"doc": "d1", "date": "2019-11-18", "start": 17, "end": 29, "text": "4 March 1961", "sentence": BORN}
        ],
        "notes": ["These may be several people."],
    }


def test_the_table_shows_rivals_and_cautions(write, born):
    capped = answer(born, notes=("These may be several people.",), capped=True, matched=1200, read=1000)
    table = write("table", capped, answer(named=0), answer(error="out of memory", skipped=(Skipped("d9", "too odd"),)))
    assert f"per:date_of_birth  1961-03-04  0.90  {BORN} [d1]" in table
    assert "conflicts with   1962-XX-XX  0.60" in table
    for words in (
        "several people",
        "1,200 documents matched",
        "No document has this name",
        "out of memory",
        "d9: too odd",
    ):
        assert words in table


@pytest.mark.parametrize("width", [40, 80, 200])
def test_the_table_fits_a_terminal(born, monkeypatch, width):
    from rich.text import Text

    from slotfill.formats.terminal import table

    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("TERM", "xterm")
    shown = Text.from_ansi("".join(table([answer(born)], terminal=True))).plain
    assert "1961-03-04" in shown
    assert max(map(len, shown.splitlines())) <= width


def test_the_table_obeys_nothing_in_a_document(write, fill_of):
    table = write("table", answer(fill_of("per:title", "Ines Varga\x1b[2J is a\t[red]spy[/] :smile:", "[red]spy[/]")))
    assert "Ines Varga [2J is a [red]spy[/] :smile:" in table


def test_csv_is_as_excel_wants_it(write, born):
    text = write("csv", answer(born))
    assert text.startswith("\ufeffquery,name,slot,value,") and text.endswith("\r\n")
    assert {"value": "1961-03-04", "start": "17", "sentence": BORN, "conflicts": "1962-XX-XX"}.items() <= sheet(text)[
        0
    ].items()


@given(st.text('=+-@;," \t\r\n1a', min_size=1, max_size=8))
def test_no_cell_becomes_a_formula(write, fill_of, text):
    fill = fill_of("per:title", f"{text}Ines Varga", text, doc=text)
    written = write("csv", answer(fill, query=Query(text, text, "PER"), notes=(text,)))
    assert len(sheet(written)) == 1
    for separator in ",;":
        cells = [cell for row in csv.reader(written.splitlines(keepends=True), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    "format, rest",
    [
        ("tac2012", ["d1", "1961-03-04", "17", "28", "0", "42", "0.9000"]),
        ("tac2013", ["d1", "1961-03-04", "17-28", "0-9", "0-42", "0.9000"]),
        ("tac2014", ["d1:0-42", "1961-03-04", "d1:17-28", "0.9000"]),
    ],
)
def test_a_run_has_a_line_for_each_slot_that_is_not_ignored(write, born, format, rest):
    firm = answer(query=Query("Q0", "Norvik", "ORG"), named=0)
    lines = columns(write(format, answer(born, query=replace(VARGA, ignore=("per:age",))), firm))
    assert [line[0] for line in lines] == ["Q0"] * 16 + ["Q1"] * (25 if format == "tac2012" else 24)
    assert [line for line in lines if line[3:] != ["NIL"]] == [["Q1", "per:date_of_birth", "slotfill", *rest]]
    assert "per:age" not in {line[1] for line in lines}


def test_2012_tells_members_from_employees(write, fill_of):
    sentence, slot = (
        "Ines Varga of Norvik, in the Harbour Party, is a member of Blue Keel.",
        "per:employee_or_member_of",
    )
    fills = [fill_of(slot, sentence, value) for value in ("Norvik", "Harbour Party", "Blue Keel")]
    assert [(line[1], line[4]) for line in columns(write("tac2012", answer(*fills), slots=(slot,)))] == [
        ("per:employee_of", "Norvik"),
        ("per:member_of", "Harbour Party"),
        ("per:member_of", "Blue Keel"),
    ]
    known = answer(*fills, query=replace(VARGA, ignore=("per:member_of",)))
    assert [line[4] for line in columns(write("tac2012", known, slots=(slot,)))] == ["Norvik"]


def test_the_filler_span_holds_the_whole_value(write, fill_of):
    short = fill_of("per:spouse", "Ines Varga wed Holt.", "Holt", value="Anders Holt")
    full = fill_of("per:spouse", "Anders Holt met Ines Varga.", "Anders Holt", doc="a, b:\tc")
    both = replace(short, evidence=short.evidence + full.evidence)
    (line,) = columns(write("tac2014", answer(both), slots=("per:spouse",)))
    assert line[3:6] == ["d1:0-19,a%2C b:%09c:0-26", "Anders Holt", "a%2C b:%09c:0-10"]


@given(st.tuples(*[st.integers(0, 300)] * 3), st.permutations(["Ines Varga", "pilot"]))
def test_2014_spans_are_short_and_hold_the_entity_and_the_value(write, fill_of, gaps, words):
    sentence = "." * gaps[0] + words[0] + "." * gaps[1] + words[1] + "." * gaps[2]
    (line,) = columns(write("tac2014", answer(fill_of("per:title", sentence, "pilot")), slots=("per:title",)))
    spans = [tuple(map(int, span.removeprefix("d1:").split("-"))) for span in line[3].split(",")]
    assert all(0 <= start <= end < min(len(sentence), start + 150) for start, end in spans)
    assert all(any(word in sentence[start : end + 1] for start, end in spans) for word in words)


def test_the_summary_counts_each_querys_documents(tmp_path, born):
    answers = [answer(born, matched=9, read=4, capped=True, skipped=(Skipped("d2", "odd"),)), answer(named=0)]
    for name in ("summary.csv", "summary.json", "summary.jsonl"):
        write_summary(answers, tmp_path / name)
    first, second = sheet((tmp_path / "summary.csv").read_text())
    assert [first[key] for key in ("status", "fills", "matched", "read", "skipped")] == ["capped", "1", "9", "4", "1"]
    assert second["status"] == "not found"
    lines = (tmp_path / "summary.jsonl").read_text().splitlines()
    assert json.loads((tmp_path / "summary.json").read_text()) == list(map(json.loads, lines))


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_run_leaves_the_earlier_file(tmp_path, born, format):
    def answers():
        yield answer(born)
        raise ConnectionError

    (tmp_path / "out").write_text("earlier")
    with pytest.raises(ConnectionError):
        write_results(answers(), format, tmp_path / "out", Options())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_replacing_a_file_keeps_its_mode_and_its_links(tmp_path, born):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    write_results([answer(born)], "jsonl", tmp_path / "link", Options())
    assert "1961-03-04" in (tmp_path / "private").read_text()
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_and_not_replaced(tmp_path, born):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        write_results([answer(born)], "jsonl", tmp_path / "pipe", Options())
        assert "1961-03-04" in pipe.read()


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(InputError, match="out.csv: cannot be written: No such file"):
        write_results([], "csv", tmp_path / "missing" / "out.csv", Options())


def test_the_extension_tells_the_format(tmp_path):
    names = ["a.CSV", "a.html", "a.jsonl", "a.tsv", "a.tac2012", "a.xlsx"]
    assert [format_of(tmp_path / name) for name in names] == ["csv", "html", "jsonl", "tac2014", "tac2012", None]
