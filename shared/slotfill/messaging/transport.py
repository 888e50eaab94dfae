"""Kombu's Redis transport, with a check of each task message before Celery, which a malformed one would stop."""

import logging
from typing import Any, Literal

import msgspec
from kombu.transport import redis

from slotfill.messaging.app import TASKS
from slotfill.messaging.codec import SCHEMA
from slotfill.messaging.store import STAGES, Rejected, Store, queue_of

log = logging.getLogger(__name__)

_TASK_OF_QUEUE = {queue_of(stage): TASKS[stage] for stage in STAGES}


class _Headers(msgspec.Struct):
    task: str
    id: str
    eta: None = None
    expires: None = None
    compression: None = None
    stamped_headers: None = None
    timelimit: tuple[None, None] = (None, None)


class _Properties(msgspec.Struct):
    delivery_tag: str
    delivery_info: dict[str, str | bool]
    body_encoding: Literal["base64"]


class _Envelope(msgspec.Struct, rename="kebab"):
    body: bytes
    content_type: Literal["application/x-msgpack"]
    content_encoding: Literal["binary"]
    headers: _Headers
    properties: _Properties


def fault_of(message: bytes, task: str) -> str | None:
    """Why this is not a call of the task, in words that quote nothing of the message."""
    try:
        envelope = msgspec.json.decode(message, type=_Envelope)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return "it is not a Celery message with a msgpack body"
    if envelope.headers.task != task:
        return f"it does not call {task}"
    try:
        _, keywords, _ = msgspec.msgpack.decode(envelope.body, type=tuple[tuple[()], dict[str, int], dict[str, None]])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return "its body is not msgpack of a known schema"
    return None if keywords == {"schema": SCHEMA} else f"it is not in schema {SCHEMA}"


class Channel(redis.Channel):
    def _create_client(self, asynchronous: bool = False) -> Any:
        client = super()._create_client(asynchronous)
        client.set_response_callback("BRPOP", self._screen)
        return client

    def _screen(self, reply: list[bytes] | None, **_: Any) -> list[bytes] | None:
        """A message that is set aside looks to Kombu like an empty queue."""
        queue = reply[0].decode().rsplit(self.sep, 1)[0] if reply else ""
        if not (reply and queue in _TASK_OF_QUEUE and (fault := fault_of(reply[1], _TASK_OF_QUEUE[queue]))):
            return reply
        log.warning("A message on %s was set aside: %s.", queue, fault)
        Store().reject(Rejected(queue, fault, reply[1][:1024]))
        return None


class Transport(redis.Transport):
    Channel = Channel
