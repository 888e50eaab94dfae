"""A worker's sign of life."""

import logging
import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from redis import AuthenticationError, RedisError

from slotfill.messaging.store import Role, Store

log = logging.getLogger(__name__)


class Presence:
    """Tells Redis several times a lease that this worker lives, and calls `on_beat` each time."""

    def __init__(self, store: Store, role: Role, lease: float, on_beat: Callable[[], None] = lambda: None) -> None:
        self.name = f"{name_on_this_host(role)}{os.getpid()}"
        self._store, self._role, self._lease, self._on_beat = store, role, lease, on_beat
        self._stopped = threading.Event()
        self._thread: threading.Thread | None = None

    def check(self) -> None:
        """A Redis that is not up yet is waited for, but a wrong password does not mend itself."""
        with self._store.reaching():
            try:
                self._store.redis.ping()
            except AuthenticationError:
                raise
            except RedisError:
                log.warning("Redis does not answer yet; waiting for it.")

    def start(self) -> None:
        self._thread = threading.Thread(target=self._beat, daemon=True)
        self._thread.start()
        log.info("%s is ready.", self.name)

    def stop(self) -> None:
        self._stopped.set()
        if self._thread:
            self._thread.join()
        with suppress(RedisError):
            self._store.retire(self._role, self.name)

    def _beat(self) -> None:
        while not self._stopped.is_set():
            with suppress(RedisError):
                self._on_beat()
                self._store.announce(self._role, self.name, self._lease)
            self._stopped.wait(self._lease / 5)


def name_on_this_host(role: Role) -> str:
    """How the names of this host's workers begin; the process id follows."""
    return f"{role}@{socket.gethostname()}:"
