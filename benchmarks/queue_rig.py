"""A cluster of real processes on this machine, and the faults to put it through. The tests use it too."""

import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from slotfill.client.cluster import Cluster
from slotfill.client.supervisor import spawn
from slotfill.messaging.store import ROLES, Store

SLOTFILL = [sys.executable, "-m", "slotfill.client"]
PATIENCE = 300  # seconds; only a failure waits this long

# A coordinator whose every message is put on its queue twice.
_TWICE = """
from kombu.transport.redis import Channel
from slotfill.client.cli import main
put = Channel._put
Channel._put = lambda *arguments, **keywords: [put(*arguments, **keywords) for _ in range(2)]
main()
"""
STUTTERING = [sys.executable, "-c", _TWICE]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def until(condition, seconds=PATIENCE, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return result


def differences(answers, expected):
    """Ids of the queries whose answers differ. Confidences may, by the last digit that batching moves."""

    def fills(answer):
        return sorted(answer.fills, key=lambda fill: (fill.slot, fill.value))

    def facts(answer):
        bare = [(fill.slot, fill.value, set(fill.evidence), {r.value for r in fill.rivals}) for fill in fills(answer)]
        return replace(answer, fills=()), bare

    return [
        one.query.id
        for one, other in zip(answers, expected, strict=True)
        if facts(one) != facts(other)
        or any(abs(a.confidence - b.confidence) > 0.002 for a, b in zip(fills(one), fills(other)))
    ]


class Rig:
    """`settings` become SLOTFILL_ variables. Each process has a name, by default its role."""

    def __init__(self, folder, **settings):
        self.folder = Path(folder)
        self.log = self.folder / "log"
        self.processes = {}
        defaults = {"home": self.folder, "redis_port": free_port(), "flower_port": free_port(), "threads": 1}
        own = {f"SLOTFILL_{name.upper()}": str(value) for name, value in (defaults | settings).items() if value}
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("SLOTFILL_")} | own

    def __enter__(self):
        self.folder.mkdir(exist_ok=True)
        return self

    def __exit__(self, *_):
        for name in list(self.processes):
            self.kill(name)

    def spawn(self, name, command, environment=None):
        with self.log.open("a") as log:
            self.processes[name] = spawn(command, environment or self.environment, log)

    def slotfill(self, *arguments):
        command = [*SLOTFILL, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=PATIENCE)

    def start_redis(self):
        self.spawn("redis", [*SLOTFILL, "server", "redis"])
        until(lambda: self.slotfill("server", "redis", "--check").returncode == 0)
        self.connect(self.folder / "cluster")

    def connect(self, secrets):
        self.password = (secrets / "redis-password").read_text().strip()
        self.url = f"redis://:{self.password}@127.0.0.1:{self.environment['SLOTFILL_REDIS_PORT']}/0"
        self.store, self.cluster = Store(self.url), Cluster(self.url)

    def start(self, role, *arguments, name=None, program=SLOTFILL, environment=None):
        self.spawn(name or role, [*program, "worker", role, *map(str, arguments)], environment)

    def start_missing(self):
        """Redis and one worker of each kind, where there is none."""
        if "redis" not in self.processes:
            self.start_redis()
        for role in ROLES:
            if role not in self.processes:
                self.start(role)
        self.await_ready(*ROLES)

    def await_ready(self, *names):
        def is_ready():
            assert all(self.processes[name].poll() is None for name in names), self.log.read_text()
            alive = {int(name.split(":")[-1]) for workers in self.store.workers().values() for name in workers}
            return all(self.processes[name].pid in alive for name in names)

        until(is_ready)

    def signal(self, name, number):
        """To a worker and its child."""
        os.killpg(self.processes[name].pid, number)

    def kill(self, name):
        if self.processes[name].poll() is None:
            self.signal(name, signal.SIGKILL)
        self.processes.pop(name).wait()

    def stop(self, name):
        self.processes[name].terminate()
        return self.processes.pop(name).wait(PATIENCE)

    def claims(self, batch, stage=""):
        held = self.store.redis.zrange(f"slotfill:batch:{batch.id}:claims", 0, -1)
        return [unit for unit in held if unit.startswith(stage.encode())]

    def freeze_at_work(self, stage, submit):
        """Submits a batch and freezes the stage's worker while it holds a unit. It runs in slices, to be caught."""
        while True:
            self.signal(stage, signal.SIGSTOP)
            batch = submit()
            while batch.status().state == "running":
                if self.claims(batch, stage):
                    return batch
                self.signal(stage, signal.SIGCONT)
                time.sleep(0.002)
                self.signal(stage, signal.SIGSTOP)


# Each fault strikes in the middle of a batch, mends what a restart policy would, and returns the batch.


def kill_worker(rig, submit, stage):
    batch = rig.freeze_at_work(stage, submit)
    rig.kill(stage)
    rig.start(stage)
    return batch


def kill_coordinator(rig, submit, program=SLOTFILL):
    batch = rig.freeze_at_work("classification", submit)
    rig.kill("coordinator")
    rig.signal("classification", signal.SIGCONT)
    rig.start("coordinator", program=program)
    return batch


def kill_redis(rig, submit, away=3):
    batch = rig.freeze_at_work("classification", submit)
    rig.kill("redis")
    rig.signal("classification", signal.SIGCONT)
    time.sleep(away)
    rig.start_redis()
    return batch


def send_twice(rig, submit):
    rig.stop("coordinator")
    rig.start("coordinator", program=STUTTERING)
    return submit()


def leave_without(rig, submit, stage, seconds, *arguments):
    rig.stop(stage)
    batch = submit()
    until(lambda: batch.status().stages[stage].waiting)
    time.sleep(seconds)
    rig.start(stage, *arguments)
    return batch
