"""The cache of corpus indexes and unfinished runs. It holds users' text, so it is private and bounded."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Literal, get_args

from filelock import FileLock, Timeout

from slotfill.core.errors import InputError

Kind = Literal["indexes", "runs"]

DEFAULT_GB = 10.0


class Cache:
    """Each entry is a folder. Once they are too large together, those that were used longest ago go."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.folders = [home / kind for kind in get_args(Kind)]

    @property
    def limit(self) -> int:
        given = os.environ.get("SLOTFILL_CACHE_GB") or DEFAULT_GB
        try:
            return int(float(given) * 2**30)
        except (ValueError, OverflowError):
            raise InputError(f"SLOTFILL_CACHE_GB must be a number of gigabytes, not {given!r}.") from None

    @contextmanager
    def entry(self, kind: Kind, key: object, wait: bool = True) -> Iterator[Path]:
        """The folder for a key, held against other processes. Without `wait`, raises `Timeout` if one holds it."""
        digest = hashlib.sha256(ascii((version("slotfill"), key)).encode()).hexdigest()[:32]
        folder = self.home / kind / digest
        for private in self.home, folder.parent, folder:
            private.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _lock(folder).acquire(blocking=wait):
            os.utime(folder)
            self._trim(keep=folder)
            yield folder
            self._trim(keep=folder)

    def entries(self) -> dict[Path, int]:
        """Each entry's size in bytes, the most recently used first."""
        found = []
        for folder in (folder for parent in self.folders for folder in parent.glob("[0-9a-f]" * 32)):
            with suppress(FileNotFoundError):  # another process is at work in it
                found.append((folder.stat().st_mtime, folder, sum(file.stat().st_size for file in folder.iterdir())))
        return {folder: size for _, folder, size in sorted(found, reverse=True)}

    def clear(self) -> None:
        for folder in self.entries():
            remove(folder)

    def _trim(self, keep: Path) -> None:
        """The index that was used last stays whatever its size, or each run would have to make it again."""
        entries, used = self.entries(), 0
        latest = next((folder for folder in entries if folder.parent.name == "indexes"), None)
        for folder, size in entries.items():
            used += size
            if used > self.limit and folder not in (keep, latest):
                remove(folder)


def remove(folder: Path) -> None:
    """Deletes an entry, unless a process holds it."""
    with suppress(Timeout, FileNotFoundError), _lock(folder).acquire(blocking=False):
        shutil.rmtree(folder)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / ".lock", thread_local=False)
