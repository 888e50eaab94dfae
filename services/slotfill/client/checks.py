"""What `slotfill doctor` checks. Each finding that is not well says how to mend it."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

from slotfill.client.archive import open_texts
from slotfill.client.cluster import Cluster
from slotfill.client.runner import Runner
from slotfill.coordinator.status import obstacles_of
from slotfill.core.errors import SlotfillError
from slotfill.core.settings import Options, Settings
from slotfill.formats.quotes import counted
from slotfill.retrieval.foreign import is_foreign
from slotfill.retrieval.java import LEAST_JAVA, java_home, java_version
from slotfill.retrieval.stage import Retrieval

State = Literal["ok", "unused", "problem"]


@dataclass(frozen=True, slots=True)
class Finding:
    part: str
    state: State
    message: str


def findings(settings: Settings, options: Options, index: Path | None) -> Iterator[Finding]:
    yield _check("Java", _java, f"Set JAVA_HOME to a working Java {LEAST_JAVA} or later, or unset it.")
    yield (device := _check("Device", lambda: _device(settings), "Reinstall torch with pip."))
    if device.state == "ok":
        yield _check("Models", lambda: _models(settings, options), "Check --model, or reinstall slotfill.")
    yield _check("Cache", lambda: _cache(settings.home), "Set SLOTFILL_HOME to a folder that you may write in.")
    if index:
        yield _check("Index", lambda: _index(index), "Check --index, or index the corpus again in a new folder.")
    else:
        yield Finding("Index", "unused", "None is named. Give --index DIR to check one; --corpus needs none.")
    yield from _cluster()


def _check(part: str, probe: Callable[[], str], remedy: str) -> Finding:
    try:
        return Finding(part, "ok", probe())
    except Exception as error:  # whatever is broken, the other parts are still checked
        cause = str(error) if isinstance(error, SlotfillError) else f"{type(error).__name__}: {error}."
        return Finding(part, "problem", " ".join(f"{cause} {remedy}".split()))


def _java() -> str:
    with open_texts(["A trial."]) as retrieval:
        retrieval.count()
    home = java_home()
    return f"Java {java_version(home)} at {home} runs Lucene."


def _device(settings: Settings) -> str:
    import torch

    from slotfill.neural.hardware import choose_device, choose_precision

    device = choose_device(settings)
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else counted(torch.get_num_threads(), "thread")
    return f"{device.type} ({name}) in {choose_precision(settings, device)}, with torch {torch.__version__}."


def _models(settings: Settings, options: Options) -> str:
    runner = Runner(settings)
    runner.warm_up(options)
    return f"{' and '.join(runner.versions(options))} load and run."


def _cache(home: Path) -> str:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryFile(dir=home):
        return f"{home} can be written, with {shutil.disk_usage(home).free / 2**30:,.1f} GiB free."


def _index(index: Path) -> str:
    if is_foreign(index):
        return f"{index} is another program's. `slotfill run` reads it as a corpus."
    return f"{index} holds {counted(Retrieval(index).count(), 'document')}."


def _cluster() -> Iterator[Finding]:
    try:
        cluster = Cluster()
        workers = cluster.workers()
    except SlotfillError as error:
        is_expected = any(map(os.environ.get, ("SLOTFILL_REDIS_URL", "SLOTFILL_REDIS_HOST")))
        yield Finding("Redis", "problem" if is_expected else "unused", f"{error} `slotfill run` needs no Redis.")
        if not (is_expected or shutil.which("redis-server")):
            yield Finding("Redis", "unused", "`slotfill up` needs redis-server, from Debian or conda-forge.")
        return
    yield Finding("Redis", "ok", f"{cluster.address} answers.")
    if obstacles := obstacles_of(workers, {}):
        yield from (Finding("Workers", "problem", obstacle) for obstacle in obstacles)
    else:
        yield Finding("Workers", "ok", ", ".join(f"{len(names)} {role}" for role, names in workers.items()) + ".")
