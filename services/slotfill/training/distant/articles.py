"""Articles with infoboxes, from JSON Lines of wikitext, a MediaWiki dump, or the XML of TAC's reference KB."""

import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lxml import etree

from slotfill.core.records import Skipped
from slotfill.formats.archives import DECOMPRESSORS, Allowance
from slotfill.formats.corpus import corpus_files
from slotfill.formats.rowfiles import Columns, json_rows
from slotfill.formats.sources import Source, Unreadable, open_file, reason_for, well_formed
from slotfill.training.distant.wikitext import read_wikitext

_COLUMNS = Columns("wikitext", title="name", wikitext="text")
_XML = re.compile(rb"(\xef\xbb\xbf)?\s*<")


@dataclass(frozen=True, slots=True)
class Article:
    id: str
    title: str
    infobox: str  # its kind, such as "Infobox company"; empty if there is none
    fields: list[tuple[str, str]]
    text: str
    type: str = ""  # where the source gives one


def read_articles(paths: Iterable[Path]) -> Iterator[Article | Skipped]:
    """Files and folders, plain or compressed, as a stream."""
    for file in corpus_files(paths):
        decompress = DECOMPRESSORS.get(file.path.suffix.lower(), nullcontext)
        try:
            with open_file(file.path) as packed, decompress(packed) as stream:
                source = Source(file.name, str(file.path), Allowance(file.path.stat().st_size).meter(stream))
                yield from _xml_articles(source) if _XML.match(source.head()) else _json_articles(source)
        except Exception as error:
            yield Skipped(str(file.path), reason_for(error))


def _json_articles(source: Source) -> Iterator[Article | Skipped]:
    for row in json_rows(source, _COLUMNS):
        title, wikitext = row.fields.get("title"), row.fields.get("wikitext")
        if isinstance(title, str) and isinstance(wikitext, str):
            yield _page(well_formed(title), well_formed(wikitext), source.at(row.place))
        else:
            yield Skipped(source.at(row.place), row.fault or "needs a 'title' and a 'wikitext'")


def _xml_articles(source: Source) -> Iterator[Article | Skipped]:
    events = etree.iterparse(source.stream, tag=("{*}entity", "{*}page"), recover=True, resolve_entities=False)
    for _, element in events:
        place = source.at(f"line {element.sourceline}")
        if etree.QName(element).localname == "entity":
            yield _entity(element, place)
        else:
            yield _page(element.findtext("{*}title", ""), element.findtext("{*}revision/{*}text", ""), place)
        element.clear()
        while element.getprevious() is not None:  # or memory grows with the file
            del element.getparent()[0]
    for error in events.error_log.filter_from_errors():
        yield Skipped(source.at(f"line {error.line}"), f"is not well-formed XML ({error.message.strip()})")


def _page(title: str, wikitext: str, place: str) -> Article | Skipped:
    try:
        return Article(title, title, *read_wikitext(wikitext))
    except (Unreadable, RecursionError, ValueError) as error:
        return Skipped(f"{place} ({title[:100]})", reason_for(error))


def _entity(element: Any, place: str) -> Article | Skipped:
    name, facts, text = element.get("name"), element.find("{*}facts"), element.findtext("{*}wiki_text")
    if not (name and text):
        return Skipped(place, "has an entity without a name or a <wiki_text>")
    article = Article(element.get("id", name), name, "", [], text.strip(), element.get("type", ""))
    if facts is None:
        return article
    fields = [(fact.get("name", ""), "".join(fact.itertext()).strip()) for fact in facts.iterfind("{*}fact")]
    return replace(article, infobox=facts.get("class", ""), fields=fields)
