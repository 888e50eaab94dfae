"""Values in Redis: msgpack, behind the number of their schema, checked against their type when read."""

from typing import Any, TypeVar

import msgspec

from slotfill.core.errors import SlotfillError

Value = TypeVar("Value")

SCHEMA = 1  # raise it when a stored record or the ledger changes shape


class CodecError(SlotfillError):
    """Bytes that are not msgpack of a known schema."""


def encode(value: Any) -> bytes:
    return msgspec.msgpack.encode((SCHEMA, value), enc_hook=_plain)


def decode(data: bytes, kind: type[Value]) -> Value:
    try:
        schema, value = msgspec.msgpack.decode(data, type=tuple[int, msgspec.Raw])
        if schema != SCHEMA:
            raise CodecError(f"The value is in schema {schema}, and this slotfill reads schema {SCHEMA}.")
        return msgspec.msgpack.decode(value, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise CodecError(f"The value is not msgpack of a known schema ({type(error).__name__}).") from error


def _plain(value: Any) -> Any:
    """A plug-in classifier's scores and offsets may be numbers of NumPy or torch."""
    return value.item()
