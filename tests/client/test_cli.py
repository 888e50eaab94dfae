import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from slotfill.client.commands.demo import STORIES
from slotfill.client.runner import CHUNK_PAIRS

VARGA = ("--person", "Ines Varga")


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_help_loads_nothing_heavy():
    code = "import sys; from slotfill.client.cli import build_parser; build_parser().format_help(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "numpy", "jnius", "celery", "redis", "transformers"} & set(loaded)


def test_demo(slotfill):
    code, out, _ = slotfill("demo")
    assert code == 0
    assert all(fact in out for fact in ("1961-03-04", "Szeged", "chief executive", "Bergen"))
    assert "fraud" not in out


def test_the_examples_in_the_manual_run(slotfill, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "cli.md").read_text()
    (tmp_path / "stories").symlink_to(STORIES)
    monkeypatch.chdir(tmp_path)
    assert {slotfill(*shlex.split(line)[1:])[0] for line in re.findall(r"^slotfill .*", manual, re.MULTILINE)} == {0}
    assert "1961-03-04" in (tmp_path / "facts.csv").read_text()


def test_run_writes_rows_to_standard_output_and_the_rest_to_standard_error(slotfill, corpus_file, queries_file):
    code, out, err = slotfill("run", "--corpus", corpus_file, "--queries", queries_file, "--format", "jsonl")
    assert code == 0 and "Odile Marchetti: No document has this name.\n" in err
    assert ("varga", "1961-03-04") in {(row["query"], row["value"]) for row in json_lines(out)}


def test_the_format_follows_the_extension_and_a_summary_counts(slotfill, story_index, tmp_path):
    files = "-o", tmp_path / "out.jsonl", "--summary", tmp_path / "summary.jsonl"
    code, out, err = slotfill("run", "--index", story_index, "--org", "Norvik Marine", *VARGA, "--max-docs", 1, *files)
    assert (code, out) == (0, "") and "2 documents matched" in err
    assert json_lines(files[1].read_text())[0]["name"] == "Norvik Marine"
    assert [(row["status"], row["read"]) for row in json_lines(files[3].read_text())] == [("capped", 1)] * 2


def test_settings_come_from_the_environment_unless_given(slotfill, story_index, corpus_file, monkeypatch):
    for name, value in {"INDEX": str(story_index), "FORMAT": "JSONL", "SLOTS": "per:date_of_birth"}.items():
        monkeypatch.setenv(f"SLOTFILL_{name}", value)
    for source in (), ("--corpus", corpus_file):
        assert [row["value"] for row in json_lines(slotfill("run", *VARGA, *source)[1])] == ["1961-03-04"]
    assert slotfill("run", *VARGA, "--format", "tac2014")[1].startswith("Q1\tper:date_of_birth")
    monkeypatch.setenv("SLOTFILL_PRECISION", "int3")
    code, _, err = slotfill("run", *VARGA)
    assert code == 2 and "'int3' is not one of" in err


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("--person Roe", "--corpus PATH or --index DIR"),
        ("--corpus story.txt", "--queries FILE"),
        ("--corpus absent --person Roe", "absent: there is no such file"),
        ("--corpus empty --person Roe", "no document to read"),
        ("--index empty --person Roe", "no index here"),
        ("--index story.txt --person Roe", "no index here"),
        ("--corpus story.txt --person=", "empty name"),
        ("--corpus story.txt --queries absent.csv", "absent.csv"),
        ("--corpus story.txt --queries twice.jsonl", "twice.jsonl, line 2"),
        ("--corpus story.txt --person Roe --slots per:titel", "Did you mean 'per:title'"),
        ("--corpus story.txt --person Roe --min-confidence 90", "between 0 and 1"),
        ("--corpus story.txt --person Roe --min-confidence nan", "between 0 and 1"),
        ("--corpus story.txt --person Roe --since 01/02/2020", "YYYY-MM-DD"),
        ("--corpus story.txt --person Roe --since 2021-01-01 --until 2020-01-01", "No date is both"),
        ("--corpus story.txt --person Roe --classifier svm", "no classifier 'svm'"),
        ("--corpus story.txt --person Roe --annotator senna", "no annotator 'senna'"),
        ("--corpus story.txt --person Roe --model absent", "no such folder"),
        ("--corpus story.txt --person Roe -o absent/out.csv", "no folder absent"),
        ("--corpus story.txt --person Roe --summary -", "Name a file"),
        ("--corpus story.txt --person Roe -o out.xyz", "--format"),
        ("--corpus story.txt --person Roe -o story.txt", "already in use"),
        ("--corpus story.txt --person Roe -o out.csv --summary out.csv", "already in use"),
    ],
)
def test_bad_input_gets_one_line(slotfill, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "story.txt").write_text("Roe left.")
    (tmp_path / "twice.jsonl").write_text('{"id": 1, "name": "Roe", "type": "PER"}\n' * 2)
    code, out, err = slotfill("run", *arguments.split())
    assert (code, out, err.count("\n")) == (2, "", 1) and message in err
    assert (tmp_path / "story.txt").read_text() == "Roe left."


def test_a_message_cannot_steer_the_terminal(slotfill):
    assert "a\\x1b[2J\\nb" in slotfill("run", "--corpus", "a\x1b[2J\nb", *VARGA)[2]


def test_a_failed_query_exits_1(slotfill, tmp_path, fragile):
    (tmp_path / "a.txt").write_text("Ines Varga took poison.")
    code, _, err = slotfill("run", "--corpus", tmp_path, *VARGA, "--classifier", fragile)
    assert code == 1 and "Skipped a.txt: ValueError: poisoned" in err and "1 document could not be read" in err


def test_index_then_text(slotfill, tmp_path):
    corpus, index = tmp_path / "docs.jsonl", tmp_path / "index"
    corpus.write_text('{"id": "a", "text": "Inés\\r\\nVarga"}\n{broken\n{"id": "b", "text": "Holt"}\n')
    code, _, err = slotfill("index", corpus, "--index", index)
    assert code == 0 and "docs.jsonl, line 2" in err and "Indexed 2 documents, skipped 1" in err
    for source in (corpus,), ("--index", index):
        assert slotfill("text", *source, "--doc", "a")[:2] == (0, "Inés\r\nVarga")
        assert slotfill("text", *source, "--doc", "c")[0] == 2
    assert slotfill("text", corpus)[1] == "==> a <==\nInés\r\nVarga\n\n==> b <==\nHolt\n\n"


def test_cache_clear(slotfill, corpus_file, tmp_path, monkeypatch):
    monkeypatch.setenv("SLOTFILL_HOME", str(tmp_path))
    slotfill("run", "--corpus", corpus_file, *VARGA)
    assert ": 1 item," in slotfill("cache")[1]
    assert ": 0 items," in slotfill("cache", "clear")[1]


def test_a_killed_run_resumes(slotfill, fragile, tmp_path):
    names = [f"Ann Roe{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(CHUNK_PAIRS + 2)]
    corpus, queries, output = tmp_path / "docs.jsonl", tmp_path / "names.txt", tmp_path / "out.jsonl"
    corpus.write_text("".join(json.dumps({"text": f"{name}, 54, left."}) + "\n" for name in names))
    queries.write_text("\n".join(names))
    output.write_text("earlier")
    arguments = [
        "run",
        "--corpus",
        corpus,
        "--queries",
        queries,
        "--type",
        "per",
        "--classifier",
        fragile,
        "-o",
        output,
    ]
    command = [sys.executable, "-m", "slotfill.client", *arguments]
    killed = subprocess.run(command, env=os.environ | {"KILL_AT": names[-1].split()[1]})
    assert (killed.returncode, output.read_text()) == (-signal.SIGKILL, "earlier")
    code, _, err = slotfill(*arguments)
    assert code == 0 and "Resuming an earlier run" in err
    assert [(row["name"], row["value"]) for row in json_lines(output.read_text())] == [(name, "54") for name in names]


def states(report):
    return {line.split()[1]: line.split()[0] for line in report.splitlines()}


def test_doctor_passes_a_sound_installation(slotfill, story_index):
    code, out, _ = slotfill("doctor", "--index", story_index)
    assert code == 0 and "5 documents" in out
    assert states(out) == {**dict.fromkeys(["Java", "Device", "Models", "Cache", "Index"], "ok"), "Redis": "unused"}


def test_doctor_names_every_fault_and_its_remedy(slotfill, tmp_path, monkeypatch):
    (tmp_path / "transformer.safetensors").write_text("not a model")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("SLOTFILL_REDIS_URL", f"redis://:secret@127.0.0.1:{closed.getsockname()[1]}")
        code, out, _ = slotfill("doctor", "--index", tmp_path, "--model", tmp_path)
    assert (code, [part for part, state in states(out).items() if state != "ok"]) == (1, ["Models", "Index", "Redis"])
    assert all(remedy in out for remedy in ("--model", "slotfill index", "slotfill up")) and "secret" not in out


@pytest.mark.parametrize("preset", [(), ("--preset", "paper")])
def test_documents_that_the_dates_leave_out_are_counted(slotfill, story_index, preset):
    code, out, _ = slotfill("run", "--index", story_index, "--person", "Anders Holt", "--since", "2020-01-01", *preset)
    assert code == 0 and "Left out 1 document as undated" in out and "No document has" not in out


@pytest.mark.parametrize("name, hinted", [("Ines Varga (CEO)", True), ("Ines Varga, CEO", True), ("Roe, Ann", False)])
def test_a_name_that_a_remark_hides_gets_a_hint(slotfill, story_index, name, hinted):
    assert ("Try it without them" in slotfill("run", "--index", story_index, "--person", name)[1]) == hinted


def test_a_folder_without_models_is_named(slotfill, story_index, tmp_path):
    code, _, err = slotfill("run", "--index", story_index, *VARGA, "--model", tmp_path)
    assert code == 0 and f"{tmp_path} holds no file" in err


def test_a_binary_query_file_gets_one_line(tmp_path):
    (tmp_path / "names.csv").write_bytes(bytes(range(255, -1, -1)) * 2)
    command = [sys.executable, "-m", "slotfill.client", "run", "--corpus", ".", "--queries", "names.csv"]
    err = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert err == "slotfill: names.csv: is not UTF-8 text; save the file as UTF-8\n"
