"""E-mail: a message is a document, and its attachments are read as files."""

import io
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from slotfill.core.records import Document, Skipped
from slotfill.formats import limits
from slotfill.formats.archives import Member
from slotfill.formats.dates import iso_date
from slotfill.formats.pages import html_text
from slotfill.formats.sources import Source, Unreadable, reason_for, tidy

_ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf)?From \S+ .{0,80}\d:\d\d.{0,20}\d{4}")
# The standard library does not decode a part whose encoding has spaces after it.
_PADDED_ENCODING = re.compile(rb"^(content-transfer-encoding: *[\w-]+)[ \t]+", re.I | re.M)
_SUFFIXES = {"text/plain": "txt", "message/rfc822": "eml"}
_QUOTE_MARKS = re.compile(r"^(?:> ?)+", re.M)


def is_mbox(source: Source) -> bool:
    return bool(_ENVELOPE.match(source.head()))


def read_eml(source: Source) -> Iterator[Document | Member]:
    return _read_message(source.whole(), source.name, "")


def read_mbox(source: Source) -> Iterator[Document | Skipped | Member]:
    for number, message in enumerate(_split(source), 1):
        try:
            if len(message) > limits.WHOLE_FILE_BYTES:
                raise Unreadable(f"is larger than the limit of {limits.WHOLE_FILE_BYTES // limits.MB} MB")
            yield from _read_message(message, f"{source.name}#{number}", f"#{number}/")
        except Exception as error:
            yield Skipped(source.at(f"message {number}"), reason_for(error))


def _split(source: Source) -> Iterator[bytes]:
    """A mailbox's messages. The standard library's `mailbox` needs a path, so it cannot read a compressed one."""
    message = bytearray()
    for line in iter(partial(source.stream.readline, limits.MB), b""):
        if _ENVELOPE.match(line):
            if message.strip():
                yield bytes(message)
            message.clear()
        elif len(message) <= limits.WHOLE_FILE_BYTES:
            message += line
    if message.strip():
        yield bytes(message)


def _read_message(raw: bytes, key: str, folder: str) -> Iterator[Document | Member]:
    from email import message_from_bytes, policy

    raw = _PADDED_ENCODING.sub(rb"\1", raw)
    message = message_from_bytes(raw.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default)
    body, text = message.get_body(("plain", "html")), ""
    if body:
        text = body.get_content() if body.get_content_charset() else _undeclared(body, key)
        text = html_text(text) if body.get_content_subtype() == "html" else _QUOTE_MARKS.sub("", text)
    sent = getattr(message["date"], "datetime", None)
    yield Document(key, text, iso_date(sent), tidy(message["subject"] or "") or None)
    names = set()
    for number, part in enumerate(_attachments(message, body), 1):
        kind = part.get_content_type()
        name = part.get_filename() or f"part-{number}.{_SUFFIXES.get(kind, part.get_content_subtype())}"
        name = f"{number}-{name}" if name in names else name
        names.add(name)
        if kind == "message/rfc822":
            yield f"{folder}{name.removesuffix('.eml')}.eml", partial(io.BytesIO, bytes(part.get_content()))
        else:
            yield folder + name, partial(io.BytesIO, part.get_payload(decode=True))


def _attachments(part: Any, body: Any, alternative: bool = False) -> Iterator[Any]:
    """The parts of a message other than its body and the copies of that in other forms."""
    if part.get_content_maintype() == "multipart":
        for child in part.iter_parts():
            yield from _attachments(child, body, alternative or part.get_content_subtype() == "alternative")
    elif part is not body and not (alternative and part.get_content_maintype() == "text" and not part.get_filename()):
        yield part


def _undeclared(part: Any, label: str) -> str:
    """The text of a part that names no character set, read as a text file is."""
    return Source(label, label, io.BufferedReader(io.BytesIO(part.get_payload(decode=True)))).text()
