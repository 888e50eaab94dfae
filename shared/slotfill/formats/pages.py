"""Web pages and Markdown."""

import re
from collections.abc import Iterator
from typing import Any

from slotfill.core.records import Document
from slotfill.formats.dates import iso_date
from slotfill.formats.sources import Source, tidy

_BLOCKS = """p div h1 h2 h3 h4 h5 h6 li dt dd tr pre blockquote section article header footer table figcaption hr
    head item row quote list"""
_FRONT_MATTER = re.compile(r"---\s*\n((?:\w[^\n]*:.*\n)(?:.*\n){0,200}?)(?:---|\.\.\.)\s*\n")
_FRONT_FIELD = re.compile(r"""^(date|title):[ \t]*["']?(.*?)["']?\r?$""", re.M | re.I)


def html_text(markup: str) -> str:
    """All that a piece of HTML shows, with a blank line between its paragraphs."""
    from lxml import html

    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    return _tree_text(html.document_fromstring(b"<html>" + markup.encode(errors="replace"), parser))


def _tree_text(tree: Any) -> str:
    from lxml import etree

    etree.strip_elements(tree, "script", "style", "template", "title", with_tail=False)
    marks = dict.fromkeys(_BLOCKS.split(), "\0") | dict.fromkeys(["br", "lb"], "\1")
    marks |= dict.fromkeys(["td", "th", "cell"], " ")
    pieces = []
    for event, element in etree.iterwalk(tree, events=("start", "end")):
        pieces += [marks.get(element.tag, ""), (element.text if event == "start" else element.tail) or ""]
    blocks = re.sub(r"\x01\x01\s*\x01\x01", "\0", "".join(pieces)).split("\0")
    paragraphs = ("\n".join(filter(None, map(tidy, block.split("\1")))) for block in blocks)
    return "\n\n".join(filter(None, paragraphs))


def read_html(source: Source) -> Iterator[Document]:
    yield Document(source.name, html_text(source.text()))


def read_markdown(source: Source) -> Iterator[Document]:
    from markdown_it import MarkdownIt

    text, about = source.text(), {}
    if front := _FRONT_MATTER.match(text):
        text, about = text[front.end() :], {key.lower(): value for key, value in _FRONT_FIELD.findall(front[1])}
    markup = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    yield Document(source.name, html_text(markup), iso_date(about.get("date")), about.get("title") or None)
