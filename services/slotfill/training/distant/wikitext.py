"""An article's wikitext as its infobox and its prose."""

import calendar
import re
from xml.sax.saxutils import unescape

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Node, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

from slotfill.formats.sources import Unreadable

MOST_CHARACTERS = 2_100_000  # Wikipedia's own limit on a page

_INFOBOX = re.compile(r"\{\{\s*infobox", re.I)
# Comments, plain footnotes and hatnotes.
_ASIDES = re.compile(r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>|<ref\b[^<>]*>[^<]*</ref>|^:''[^\n]*", re.I | re.S | re.M)
_NOT_PROSE = {"ref", "references", "table", "gallery", "math", "timeline", "imagemap", "sup"}
_NOT_LINKS = re.compile(r"\s*(?:file|image|category|[a-z]{2,3}(?:-[a-z]+)*(?=:\S))\s*:", re.I)
_DATE_TEMPLATE = re.compile(r"(?:birth|death|start|end)[ -](?:date|year).*|bda|dda|dob|dts")
_LIST_TEMPLATE = re.compile(r"(?:plain|flat|h|unbulleted|bulleted|collapsible) ?list|ubl")
# Templates that show one of their arguments, and which.
_SHOWN = dict.fromkeys("nowrap nobr small url marriage flag flagcountry circa formatnum sic".split(), 0) | {"lang": 1}


def read_wikitext(wikitext: str) -> tuple[str, list[tuple[str, str]], str]:
    """The name of the first infobox (empty if there is none), its fields as plain text, and the prose."""
    if len(wikitext) > MOST_CHARACTERS:
        raise Unreadable(f"is longer than the limit of {MOST_CHARACTERS:,} characters")
    # Text cut from a dump is still escaped as XML. Plain footnotes are half of a page, so they go before parsing.
    source = _ASIDES.sub("", unescape(wikitext, {"&quot;": '"'}))
    if not _INFOBOX.search(source):
        return "", [], ""
    code = mwparserfromhell.parse(source, skip_style_tags=True)
    infobox = next((node for node in code.ifilter_templates() if _name(node).startswith("infobox")), None)
    if infobox is None:
        line = wikitext.count("\n", 0, min((found.start() for found in _INFOBOX.finditer(wikitext)), default=0)) + 1
        raise Unreadable(f"has an infobox, at line {line} of its wikitext, that is malformed or never closed")
    fields = [(str(field.name), _tidied(_plain(field.value))) for field in infobox.params]
    return _name(infobox), fields, _tidied(_plain(code)).replace("\n", "\n\n")


def _tidied(text: str) -> str:
    """Without bold and italics, empty lines, or the brackets that dropped templates leave."""
    text = re.sub(r"''+|__[A-Z]+__|\([ ,;]*\)|(?<=\()[ ,;]+", "", text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))


def _name(template: Template) -> str:
    return " ".join(str(template.name).lower().replace("_", " ").split())


def _plain(code: Wikicode | None) -> str:
    return "".join(map(_shown, code.nodes)) if code else ""


def _shown(node: Node) -> str:
    match node:
        case Text():
            return node.value
        case HTMLEntity():
            return node.normalize()
        case Wikilink() if not _NOT_LINKS.match(str(node.title)):
            return _plain(node.text or node.title)
        case ExternalLink():
            return _plain(node.title or node.url)
        case Tag() if (tag := str(node.tag).lower()) not in _NOT_PROSE:
            return "\n" * (tag in ("br", "li", "p")) + _plain(node.contents)
        case Template():
            return _template(node)
    return ""


def _template(template: Template) -> str:
    name = _name(template)
    if not (name in _SHOWN or _LIST_TEMPLATE.fullmatch(name) or _DATE_TEMPLATE.fullmatch(name)):
        return " – " if name in ("ndash", "snd", "spaced ndash", "mdash") else ""
    values = [_plain(field.value).strip() for field in template.params if str(field.name).strip().isdecimal()]
    if name in _SHOWN:
        return "".join(values[_SHOWN[name] :][:1])
    if _LIST_TEMPLATE.fullmatch(name):
        return "\n".join(values)
    year, month, day = [*values[: 1 if "year" in name else 3], "", "", ""][:3]
    if not (year.isdecimal() and month.isdecimal() and 1 <= int(month) <= 12):
        return year
    return f"{day.lstrip('0')} {calendar.month_name[int(month)]} {year}".strip()
