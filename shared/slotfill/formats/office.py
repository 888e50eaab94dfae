"""PDF and Word files."""

import re
from collections.abc import Iterator
from contextlib import closing

from slotfill.core.names import word_set
from slotfill.core.records import Document, Skipped
from slotfill.formats import limits
from slotfill.formats.dates import iso_date
from slotfill.formats.sources import Source, Unreadable, tidy

# PDFium puts U+FFFE for a hyphen at the end of a line, and joins the lines.
_LINE_END_HYPHEN = re.compile(r"\b(\w*)\ufffe(?=(\w*))")
_FIRST_HALVES = word_set("al anti co half non self vice well")
_SECOND_HALVES = word_set("based born chief general husband in law led old owned run wife year")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_MARKS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# Copies of text, for older programs or of where it was moved from, and the settings of tab stops.
_WORD_UNSEEN = ("{*}Fallback", f"{_WORD}moveFrom", f"{_WORD}del", f"{_WORD}pPr")


def read_pdf(source: Source) -> Iterator[Document | Skipped]:
    import pypdfium2

    pages, scans, size = [], [], 0
    with closing(pypdfium2.PdfDocument(source.whole())) as pdf:
        for number, page in enumerate(pdf, 1):
            with closing(page):
                text = page.get_textpage().get_text_range().replace("\r\n", "\n").strip()
                if text:
                    pages.append(_LINE_END_HYPHEN.sub(_rejoined, text))
                elif any(page.get_objects()):
                    scans.append(number)
            if (size := size + len(text)) > limits.DOCUMENT_CHARACTERS:
                break
        created, title = pdf.get_metadata_value("CreationDate"), pdf.get_metadata_value("Title")
    if not pages:
        raise Unreadable("has no text layer (a scan?); run OCR on it first")
    yield Document(source.name, "\n".join(pages), iso_date(created.removeprefix("D:")[:8]), tidy(title) or None)
    for number in scans:
        yield Skipped(source.at(f"page {number}"), "has no text layer (a scan?); the other pages were read")


def _rejoined(hyphen: re.Match[str]) -> str:
    """A word that was split to fill its line loses the hyphen, and a compound keeps it."""
    first, second = hyphen.groups()
    split = second.islower() and first.lower() not in _FIRST_HALVES and second not in _SECOND_HALVES
    return first if split else f"{first}-"


def read_docx(source: Source) -> Iterator[Document]:
    """The body as it stands with all changes accepted, tables and text boxes included."""
    import docx
    from lxml import etree

    document = docx.Document(source.office_file())
    body = document.element.body
    etree.strip_elements(body, *_WORD_UNSEEN)
    pieces = body.iter(*(_WORD + tag for tag in ("t", *_WORD_MARKS)))
    text = "".join(_WORD_MARKS.get(piece.tag.removeprefix(_WORD)) or piece.text or "" for piece in pieces)
    about = document.core_properties
    yield Document(source.name, text.strip(), iso_date(about.created), tidy(about.title) or None)
