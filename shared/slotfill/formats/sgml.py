"""TAC's pseudo-XML. Each document is kept raw, from its `<DOC` to its `</DOC>`, since TAC's offsets count so."""

import html
import re
from collections.abc import Iterator

from slotfill.core.records import Document, Skipped
from slotfill.formats import limits
from slotfill.formats.dates import iso_date
from slotfill.formats.sources import NOT_UTF8, Source, has_surrogate, tidy

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[^<>]*>\s*){0,3}<doc[\s>]", re.I)  # perhaps within a root element
_EDGE = re.compile(r"(<doc(?=[\s>])|</doc\s*>)", re.I)
_ID = re.compile(r"""\A<doc\b[^<>]*?\sid\s*=\s*["']([^"'<>]+)|<doc(?:id|no)>([^<]+)""", re.I)
_DATE_IN_ID = re.compile(r"_(\d{8})\.")
_DATE = re.compile(r"""(?:<(?:datetime|date_time|postdate)>\s*|\sdatetime=")([\d-]{8,10})""", re.I)
_HEADLINE = re.compile(r"<headline>([^<]*)", re.I)
_USENET = re.compile(r"""<doctype\s+source\s*=\s*["']usenet""", re.I)


def is_sgml(source: Source) -> bool:
    return bool(_OPENING.match(source.head()))


def read_sgml(source: Source) -> Iterator[Document | Skipped]:
    unclosed = "opens a <DOC> that is never closed"
    parts: list[str] = []
    size = opened = count = 0  # `opened` is the line of the open document, if there is one
    for number, line in enumerate(source.lines(), 1):
        for index, part in enumerate(_EDGE.split(line)):
            edge = index % 2 == 1
            if edge and not part.startswith("</"):
                if opened:
                    yield Skipped(source.at(f"line {opened}"), unclosed)
                parts, size, opened, count = [], 0, number, count + 1
            if opened and size <= limits.DOCUMENT_CHARACTERS:
                parts.append(part)
                size += len(part)
            if edge and part.startswith("</"):
                raw = "".join(parts)
                if not opened:
                    yield Skipped(source.at(f"line {number}"), "closes a <DOC> that was never opened")
                elif has_surrogate(raw):
                    yield Skipped(source.at(f"line {opened}"), NOT_UTF8)
                else:
                    yield _document(raw, f"{source.name}#{count}")
                parts, opened = [], 0
    if opened:
        yield Skipped(source.at(f"line {opened}"), unclosed)


def _document(raw: str, unnamed: str) -> Document:
    named, headline = _ID.search(raw), _HEADLINE.search(raw)
    key = (named[1] or named[2]).strip() if named else ""
    date = _DATE_IN_ID.search(key) or _DATE.search(raw)
    return Document(
        key or unnamed,
        raw,
        iso_date(date[1]) if date else None,
        tidy(html.unescape(headline[1])) or None if headline else None,
        markup=True,
        newsgroup="-NG-" in key or bool(_USENET.search(raw)),
    )
