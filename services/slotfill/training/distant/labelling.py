"""Labelled records from articles with infoboxes, and from the documents that a TAC key judged."""

import html
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from slotfill.annotation.segments import readable
from slotfill.core.places import split_place
from slotfill.core.records import Document, EntityType, Query, Skipped
from slotfill.core.slots import SLOTS, Slot
from slotfill.training.distant.articles import Article
from slotfill.training.distant.grounding import Grounder
from slotfill.training.distant.mapping import InfoboxMapping
from slotfill.training.records import Entity, Label, Record
from slotfill.training.scoring.assessments import Key

Values = dict[Slot, list[str]]  # a slot with none is known to have no fill

_LEVELS = ("city", "province", "country")
_REMARK = re.compile(r"\([^()]*\)")
_SLOTS = {name: slot for slot in SLOTS.values() for name in (slot.name, *slot.tac2012)}


def is_held_out(record: Record) -> bool:
    """True of a third of all entities, and always of the same ones."""
    return zlib.crc32(record.entities[0].name.encode()) % 3 == 0


def infobox_record(
    article: Article, mapping: InfoboxMapping, grounder: Grounder, most_words: int | None = None
) -> Record | None:
    """None unless the article is about a person or an organisation, and its infobox gives some slot a value."""
    kind = mapping.type_of(article.infobox, (field for field, value in article.fields if value))
    kind = cast(EntityType, article.type) if article.type in ("PER", "ORG") else kind
    if kind is None or article.type == "GPE":
        return None
    values: Values = defaultdict(list)
    for field, value in article.fields:
        for slot, item in _items(value, mapping.slots_of(field, kind)):
            values[slot].append(item)
    name = _REMARK.sub("", article.title).strip()
    name = name.partition(", ")[0] if kind == "PER" and not name.endswith(("Jr.", "Sr.")) else name
    text = _opening(article.text, most_words) if most_words else article.text
    return _record(Document(article.id, text), Query("", name, kind), values, grounder) if values and text else None


def _items(value: str, slots: Sequence[Slot]) -> Iterator[tuple[Slot, str]]:
    """A field's value as its slots take it: a list item by item, and a place level by level."""
    for slot in slots:
        kind, bare = slot.values[0], _REMARK.sub(" ", value)
        if kind == "date":
            items = [value]
        elif kind in _LEVELS and len(slots) > 1:
            places = bare.split("\n") if slot.many else [bare.replace("\n", ",")]
            items = [part for place in places for level, part in split_place(place).items() if level == kind]
        else:
            items = re.split(r"[\n;]|, | and " if kind in ("person", "phrase", "alias") else r"[\n;]", bare)
        yield from ((slot, item.strip()) for item in items if item.strip())


def _opening(text: str, most_words: int) -> str:
    """Whole paragraphs, up to the one that holds that many words."""
    kept = []
    for paragraph in text.split("\n\n"):
        kept.append(paragraph)
        if (most_words := most_words - len(paragraph.split())) <= 0:
            break
    return "\n\n".join(kept)


def judged_records(
    queries: Sequence[Query], key: Key, corpus: Iterable[Document | Skipped], grounder: Grounder
) -> Iterator[Record | Skipped]:
    """A record for each query and each document that was judged for it, rightly or wrongly."""
    by_id = {query.id: query for query in queries}
    judged: dict[str, dict[Query, Values]] = defaultdict(lambda: defaultdict(dict))
    for assessment in key.assessments:
        response = assessment.response
        query, slot = by_id.get(response.pair[0]), _SLOTS.get(response.pair[1])
        if query and slot and assessment.judgment in "CRW":
            spans = response.provenance[-1].split(",")
            for doc in {s.strip().rpartition(":")[0] for s in spans} if key.year == 2014 else response.provenance[:1]:
                fillers = judged[doc][query].setdefault(slot, [])
                fillers += [html.unescape(response.filler or "")] * (assessment.judgment != "W")
    if not judged:
        yield Skipped(str(key.path), "judges none of the queries")
    for document in corpus:
        if isinstance(document, Skipped):
            yield document
            continue
        for query, values in judged.pop(document.id, {}).items():
            text = html.unescape(readable(document)).strip() if document.markup else document.text
            yield _record(Document(f"{query.id}/{document.id}", text, document.date), query, values, grounder)
    for doc in judged:
        yield Skipped(f"document {doc}", f"is judged in {key.path} but is not in the corpus")


def _record(document: Document, entity: Query, values: Values, grounder: Grounder) -> Record:
    text = grounder.text(document.text, entity.name, document.date)
    labels = []
    for slot, own in values.items():
        spans = sorted(filter(None, {text.find(value, slot) for value in own}), key=lambda s: (s[0] - s[1], s))
        labels += [Label(slot.name, *span) for span in spans[: None if slot.many else 1]]
    mentions = tuple(found.span() for found in re.finditer(rf"(?<!\w){re.escape(entity.name)}(?!\w)", document.text))
    fills = tuple(sorted(labels, key=lambda label: label.start))
    covers = tuple(sorted(slot.name for slot in values))
    return Record(
        document.id, document.text, (Entity(entity.name, entity.type, mentions, fills),), covers, document.date
    )
