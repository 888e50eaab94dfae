"""Where the cluster's Redis is, and the passwords that its servers make for themselves."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal
from urllib.parse import quote, urlsplit

from slotfill.core.errors import InputError, SetupError
from slotfill.core.settings import Settings

Server = Literal["redis", "flower"]

PORTS: dict[Server, int] = {"redis": 6390, "flower": 5555}  # not 6379, which a system's own Redis may hold


def redis_url(given: str | None = None) -> str:
    """The URL given here or in SLOTFILL_REDIS_URL, else that of the Redis that slotfill starts."""
    url = given or os.environ.get("SLOTFILL_REDIS_URL")
    return _checked(url.strip()) if url else own_redis_url()


def own_redis_url() -> str:
    host = os.environ.get("SLOTFILL_REDIS_HOST") or "127.0.0.1"
    return _checked(f"redis://:{quote(password('redis'), safe='')}@{host}:{port('redis')}/0")


def shown(url: str) -> str:
    """The host and port, without the password."""
    return urlsplit(url).netloc.rpartition("@")[2]


def port(server: Server) -> int:
    variable = f"SLOTFILL_{server.upper()}_PORT"
    text = (os.environ.get(variable) or str(PORTS[server])).strip()
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise InputError(f"{variable}: {text!r} is not a port number.")
    return int(text)


def cluster_folder() -> Path:
    return Settings().home / "cluster"


def password(server: Server, create: bool = False) -> str:
    path = Path(os.environ.get("SLOTFILL_SECRETS") or cluster_folder()) / f"{server}-password"
    if not path.exists():
        if not create:
            raise SetupError("No cluster is known here. Start one with `slotfill up`, or set SLOTFILL_REDIS_URL.")
        _write_password(path)
    if not (word := path.read_text(encoding="utf-8").strip()):
        raise SetupError(f"{path} is empty. Remove it, and a new password is made at the next start.")
    return word


def _write_password(path: Path) -> None:
    """The file appears whole and private, and of two processes that start at once the first wins."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        print(secrets.token_hex(24), file=draft, flush=True)
        path.hardlink_to(draft.name)


def _checked(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        database = parts.path.strip("/") or "0"
        if parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0 and database.isdecimal():
            return url
    raise InputError("The Redis URL must be like redis://:PASSWORD@HOST:PORT/0, with the password percent-encoded.")
