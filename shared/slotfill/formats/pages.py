"""Web pages and Markdown. A page loses only what its markup shows to be furniture, so a short story stays whole."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from slotfill.core.names import word_set
from slotfill.core.records import Document
from slotfill.formats.dates import iso_date
from slotfill.formats.sources import Source, Unreadable, tidy

Element = Any

_PARAGRAPH, _LINE = "\0", "\1"
_MARKS = {"br": _LINE, "td": " ", "th": " "} | dict.fromkeys(
    word_set(
        """p div h1 h2 h3 h4 h5 h6 ul ol li dt dd table caption tr pre blockquote section article main header footer
        figure figcaption address details summary center hr"""
    ),
    _PARAGRAPH,
)
_UNSEEN = word_set("script style template title noscript svg iframe")
_FURNITURE_TAGS = word_set("nav menu aside footer button select textarea dialog")
_FURNITURE = re.compile(
    r"""(?<![a-z])(?:nav(?:bar|box|igation)?|menu(?:bar)?|breadcrumbs?|banner|masthead|sidebar|complementary|footer
    |contentinfo|cookies?|consent|newsletter|promo|ads?|advert(?:isement)?|share|sharing|related|recommended|comments?
    |editsection|reference)(?![a-z])""",
    re.I | re.X,
)
_DISPLAY_NONE = re.compile(r"display\s*:\s*none", re.I)
_DATE_NAMES = word_set(
    "article:published_time datepublished date pubdate publishdate publish-date dc.date dc.date.issued dcterms.date"
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]*)')
_FRONT_MATTER = re.compile(r"--- *\n(\w[^\n:]*:.*\n(?:.*\n){0,200}?)(?:---|\.\.\.) *\n")
_FRONT_FIELD = re.compile(r"^(date|title):(.*)", re.M | re.I)


def read_html(source: Source) -> Iterator[Document]:
    page = _parse(source.text(html=True))
    date, title = next(filter(None, map(iso_date, _dates(page))), None), tidy(page.findtext(".//title") or "")
    _strip_unseen(page)
    yield Document(source.name, "\n\n".join(filter(None, map(_text, _articles(page)))), date, title or None)


def read_markdown(source: Source) -> Iterator[Document]:
    from markdown_it import MarkdownIt

    text, about = re.sub(r"\r\n?", "\n", source.text()), {}
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        about = {key.lower(): value.strip().strip("\"'") for key, value in _FRONT_FIELD.findall(front[1])}
    markup = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).render(text)
    yield Document(source.name, html_text(markup), iso_date(about.get("date")), about.get("title") or None)


def html_text(markup: str) -> str:
    """All that a piece of HTML shows, with a blank line between its paragraphs."""
    page = _parse(markup)
    _strip_unseen(page)
    return _text(page)


def _parse(markup: str) -> Element:
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers show what follows the closing tags, and libxml2 drops it.
    page = etree.fromstring(b"<html>" + re.sub(r"(?i)</(?:body|html)\s*>", "", markup).encode(errors="replace"), parser)
    if faults := parser.error_log.filter_from_fatals():
        raise Unreadable(f"is HTML that cannot be read to its end ({tidy(faults[0].message).partition(',')[0]})")
    return page


def _dates(page: Element) -> Iterator[str]:
    """What the page gives as its day of publication, the surest first."""
    for meta in page.iter("meta", "time"):
        if any(meta.get(key, "").lower() in _DATE_NAMES for key in ("property", "name", "itemprop")):
            yield meta.get("content") or meta.get("datetime")
    yield from chain.from_iterable(_LINKED_DATE.findall(script.text or "") for script in page.iter("script"))
    for time in page.iter("time"):
        # One within a sentence is the day of some event.
        parent = time.getparent()
        if len(tidy(parent.text or "")) + len(tidy(time.tail or "")) < 20 and not _within(time, _FURNITURE_TAGS):
            yield time.get("datetime") or time.text


def _within(element: Element, tags: frozenset[str]) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def _strip_unseen(page: Element) -> None:
    from lxml import etree

    etree.strip_elements(page, *_UNSEEN, with_tail=False)


def _articles(page: Element) -> list[Element]:
    """Clears the page of its furniture, and returns the parts that hold the story."""
    size, linked = _sizes(page)
    story = set(page.xpath("//main | //article | //*[@role='main']"))
    for element in [element for element in page.iter() if _is_furniture(element, size, linked, page, not story)]:
        element.clear(keep_tail=True)
    size, _ = _sizes(page)
    parts = [part for part in page.iter() if part in story and story.isdisjoint(part.iterancestors())]
    return parts if 3 * sum(size[part] for part in parts) >= size[page] else [page]


def _sizes(page: Element) -> tuple[Counter[Element], Counter[Element]]:
    """For each element, the characters that it shows, and how many of them are in links."""
    size, linked = Counter[Element](), Counter[Element]()
    for element in reversed(list(page.iter())):
        size[element] += len((element.text or "").strip())
        if element.tag == "a":
            linked[element] = size[element]
        size[element.getparent()] += size[element] + len((element.tail or "").strip())
        linked[element.getparent()] += linked[element]
    return size, linked


def _is_furniture(
    element: Element, size: Counter[Element], linked: Counter[Element], page: Element, bare: bool
) -> bool:
    if element.tag in _FURNITURE_TAGS:
        return True
    names = " ".join(element.get(key, "") for key in ("id", "class", "role"))
    if element.get("hidden") is not None or _DISPLAY_NONE.search(element.get("style", "")) or _FURNITURE.search(names):
        # A wrapper may be called "has-sidebar", or stay hidden until a script has run.
        prose = size[element] - linked[element]
        holds_story = next(element.iter("h1", "main"), None) is not None and prose > 200
        return not holds_story and 3 * prose <= 2 * (size[page] - linked[page])
    # Where no markup tells the story from the rest, a block of nothing but links is a menu.
    return bare and element.tag in ("ul", "div", "table", "header") and linked[element] > 0.8 * size[element]


def _text(root: Element) -> str:
    from lxml import etree

    pieces, preformatted = [], 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        opens = event == "start"
        preformatted += (element.tag == "pre") * (1 if opens else -1)
        text = (element.text if opens else element is not root and element.tail) or ""
        mark = _MARKS.get(element.tag, "") if opens or element.tag != "br" else ""
        pieces += [mark, text.replace("\n", _LINE) if preformatted else text]
    blocks = re.split(rf"{_PARAGRAPH}|{_LINE}\s*{_LINE}", "".join(pieces))
    paragraphs = ("\n".join(filter(None, map(tidy, block.split(_LINE)))) for block in blocks)
    return "\n\n".join(filter(None, paragraphs))
