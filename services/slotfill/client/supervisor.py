"""Keeps a few `slotfill` processes running on this machine."""

import logging
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Self

from billiard.util import set_pdeathsig

from slotfill.core.errors import SetupError

log = logging.getLogger(__name__)


def spawn(command: Sequence[str], environment: Mapping[str, str], log: IO[str]) -> subprocess.Popen[bytes]:
    """A child that Ctrl-C does not reach, and that on Linux is told to stop if this process is killed."""

    def tie_to_parent() -> None:
        with suppress(OSError):
            set_pdeathsig(signal.SIGTERM)

    return subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        process_group=0,
        preexec_fn=tie_to_parent,
    )


@dataclass(slots=True)
class Child:
    arguments: tuple[str, ...]
    process: subprocess.Popen[bytes]

    @property
    def name(self) -> str:
        return f"`slotfill {' '.join(self.arguments[:2])}`"


class Supervisor:
    """On Ctrl-C, SIGTERM or a hang-up the children finish what they hold; on a second one they are killed."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._children: list[Child] = []
        self._stopping = threading.Event()

    def __enter__(self) -> Self:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores it
                signal.signal(number, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        """The first child stops last: it is Redis, which the others need in order to finish."""
        for group in self._children[1:], self._children[:1]:
            for child in group:
                child.process.terminate()
            for child in group:
                child.process.wait()

    def start(self, *arguments: str) -> int:
        self._children.append(Child(arguments, self._spawn(arguments)))
        return self._children[-1].process.pid

    def wait_until(self, is_ready: Callable[[], bool]) -> bool:
        """False if told to stop first. A child that ends meanwhile could not start."""
        while not self._stopping.wait(0.2):
            for child in self._ended():
                raise SetupError(f"{child.name} could not start; its message is above.")
            if is_ready():
                return True
        return False

    def keep_running(self) -> None:
        while not self._stopping.wait(2):
            for child in self._ended():
                log.warning("%s ended with code %s, and is started again.", child.name, child.process.returncode)
                child.process = self._spawn(child.arguments)

    def _ended(self) -> list[Child]:
        return [child for child in self._children if child.process.poll() is not None]

    def _spawn(self, arguments: tuple[str, ...]) -> subprocess.Popen[bytes]:
        command = sys.executable, "-P", "-m", "slotfill.client", *arguments
        return spawn(command, self._environment, sys.stderr)

    def _interrupt(self, *_: object) -> None:
        if self._stopping.is_set():
            for child in self._children:
                child.process.kill()
        self._stopping.set()
