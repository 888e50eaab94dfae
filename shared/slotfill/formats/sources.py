"""The bytes that a reader is given, and their text."""

import codecs
import io
import logging
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from slotfill.core.errors import InputError
from slotfill.formats import limits

log = logging.getLogger(__name__)
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # or Python prints its warning, which names no file

HEAD_BYTES = 1 << 18
_SURROGATE = re.compile("[\ud800-\udfff]")
NOT_UTF8 = "is not UTF-8 text; save the file as UTF-8"


class Unreadable(Exception):
    """Why a file, or a part of one, cannot be read. Whoever catches it adds which."""

    def __init__(self, reason: str, place: str = "") -> None:
        super().__init__(reason)
        self.place = place


@dataclass(frozen=True, slots=True)
class Source:
    """A file, a member of an archive or an attachment."""

    name: str  # the id of its document, or the stem of its documents' ids
    label: str  # what messages call it
    stream: io.BufferedReader

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    def at(self, place: str) -> str:
        return f"{self.label}, {place}" if place else self.label

    def head(self) -> bytes:
        """The first bytes, left unread."""
        return self.stream.peek(HEAD_BYTES)

    def whole(self, limit: int = 0) -> bytes:
        limit = limit or limits.WHOLE_FILE_BYTES
        chunks = io.BytesIO()
        while chunk := self.stream.read(HEAD_BYTES):
            chunks.write(chunk)
            if chunks.tell() > limit:
                raise Unreadable(f"is larger than the limit of {limit // limits.MB} MB")
        return chunks.getvalue()

    def text(self, limit: int = 0, html: bool = False) -> str:
        """All of the text, with its line ends and without a byte-order mark. HTML may declare its encoding."""
        return self._decode(self.whole(limit or 4 * limits.DOCUMENT_CHARACTERS), html)[0]

    def encoding(self) -> str:
        """The encoding of the first bytes, less any character that they cut in half."""
        return self._decode(self.head().rstrip(bytes(range(128, 256))))[1]

    def _decode(self, data: bytes, html: bool = False) -> tuple[str, str]:
        from bs4.dammit import EncodingDetector, UnicodeDammit

        if not data.removeprefix(codecs.BOM_UTF8):
            return "", "utf-8"
        declared = html and EncodingDetector.find_declared_encoding(data[:HEAD_BYTES], is_html=True)
        # As in browsers, a page that says Latin-1 means Windows-1252.
        order = ["utf-8", declared or "utf-8", "windows-1252"]
        decoded = UnicodeDammit(data, user_encodings=order, exclude_encodings=["iso-8859-1"])
        text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
        unicode = encoding.startswith("utf-")
        binary = text.count("\0") > (len(text) // 10 if unicode else 0)
        if binary or decoded.contains_replacement_characters or not (unicode or encoding in order):
            raise Unreadable(NOT_UTF8)
        if not (declared or unicode):
            log.warning("%s is not UTF-8, so it is read as %s.", self.label, encoding)
        return text, encoding

    def lines(self, encoding: str = "utf-8") -> Iterator[str]:
        """Each line with its line end. An over-long one comes in pieces, and a bad byte as a lone surrogate."""
        text = io.TextIOWrapper(self.stream, encoding, errors="surrogateescape", newline="")
        line = text.readline(limits.DOCUMENT_CHARACTERS + 1).removeprefix("\ufeff")
        while line:
            yield line
            line = text.readline(limits.DOCUMENT_CHARACTERS + 1)

    def office_file(self) -> io.BytesIO:
        """A DOCX or XLSX file, which is a zip archive that its library unpacks in memory."""
        content = io.BytesIO(self.whole())
        if not zipfile.is_zipfile(content):
            raise Unreadable(f"is not a {self.suffix} file, or is locked with a password")
        if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > limits.UNPACKED_BYTES:
            raise Unreadable(f"unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MB} MB")
        return content


def open_file(path: Path) -> io.BufferedReader:
    return io.BufferedReader(io.FileIO(path), HEAD_BYTES)


def reason_for(error: Exception) -> str:
    """One line on what went wrong with a file. Parsers raise errors of every class on a damaged one."""
    if isinstance(error, Unreadable):
        return str(error)
    cause = getattr(error, "strerror", None) or tidy(str(error))[:200] or type(error).__name__
    return f"cannot be read: {cause}"


@contextmanager
def required_file(path: Path) -> Iterator[Source]:
    """A file that must be sound throughout: any fault in it is an `InputError`."""
    try:
        with open_file(path) as stream:
            yield Source(path.name, str(path), stream)
    except InputError:
        raise
    except Exception as error:
        place = f", {error.place}" if isinstance(error, Unreadable) and error.place else ""
        raise InputError(f"{path}{place}: {reason_for(error)}") from error


def well_formed(text: str) -> str:
    """With U+FFFD for each half of a surrogate pair, which no file or index can hold. Offsets stay."""
    return _SURROGATE.sub("\ufffd", text) if has_surrogate(text) else text


def has_surrogate(text: str) -> bool:
    """Found by encoding the text, which is several times faster than searching it."""
    try:
        if not text.isascii():
            text.encode("utf-16")
    except UnicodeEncodeError:
        return True
    return False


def tidy(text: str) -> str:
    """On one line, with single spaces."""
    return " ".join(text.split())
