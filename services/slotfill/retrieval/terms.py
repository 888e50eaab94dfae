"""A text's index terms: the words of `core.names.name_words`, found many times faster."""

import codecs
import html
import re
from functools import lru_cache

from slotfill.core.names import fold
from slotfill.core.records import Document
from slotfill.formats.quotes import TAG

_NOT_WORD = re.compile(r"[^\w.'&]")
# Each pattern opens with a literal, which lets the engine leap to it.
_INITIAL_DOT = re.compile(r"\.(?=\w\b)(?<=\b\w\.)")
_INNER_APOSTROPHE = re.compile(r"'(?=\w\w)(?<=\w')")
_SPACED = bytes(ord(chr(byte).lower() if chr(byte).isalnum() else " ") for byte in range(128)) + bytes(range(128, 256))


def document_terms(document: Document) -> str:
    return terms(html.unescape(TAG.sub(" ", document.text)) if document.markup else document.text)


def terms(text: str) -> str:
    """The folded words, with spaces between."""
    if not text.isascii():
        text = text.encode("ascii", "slotfill.fold").decode()  # the encoder finds the runs sooner than a pattern
    text = _INNER_APOSTROPHE.sub("", _INITIAL_DOT.sub("\0", text.replace("\0", " ")))
    return text.replace("&", " and ").encode().translate(_SPACED, b"\0").decode()


def _fold_run(error: UnicodeError) -> tuple[bytes, int]:
    """A run of characters that are not ASCII, folded and as UTF-8, and where it ends."""
    assert isinstance(error, UnicodeEncodeError)
    run = error.object[error.start : error.end]
    return _folded(run) if len(run) < 20 else _folded.__wrapped__(run), error.end


codecs.register_error("slotfill.fold", _fold_run)


@lru_cache(maxsize=10_000)
def _folded(run: str) -> bytes:
    return _NOT_WORD.sub(" ", fold(run).replace("’", "'")).encode()
