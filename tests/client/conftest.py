import pytest

from slotfill.client.cli import main

FRAGILE = '''
import os, signal

from slotfill.core.passages import Candidate


class Fragile:
    """Takes each number for an age. Raises at the word "poison", and kills its process at $KILL_AT."""

    requires = files = ()

    def __init__(self, settings):
        pass

    def classify(self, passages):
        words = {word for _, passage in passages for sentence in passage.sentences for word in sentence.words}
        if os.environ.get("KILL_AT") in words:
            os.kill(os.getpid(), signal.SIGKILL)
        if "poison" in words:
            raise ValueError("poisoned")
        return [
            [
                Candidate("per:age", number, at, at + 1, 0.9)
                for number, sentence in enumerate(passage.sentences)
                for at, word in enumerate(sentence.words)
                if word.isdigit()
            ]
            for _, passage in passages
        ]
'''


@pytest.fixture
def fragile(tmp_path_factory, monkeypatch):
    """The name of a plug-in classifier that fails on demand, here and in child processes."""
    folder = tmp_path_factory.mktemp("plugin")
    (folder / "fragile.py").write_text(FRAGILE)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return "fragile:Fragile"


@pytest.fixture
def slotfill(capsys):
    """Runs the command in this process, and returns its exit code, output and errors."""

    def run(*arguments):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as exit:
            code = exit.code
        return code, *capsys.readouterr()

    return run
