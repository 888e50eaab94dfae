"""Labelled records as a classifier meets them: through the real annotation, with labels on the words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from slotfill.annotation.lexicon import HE, IT, SHE, SPEAKER, THEY, WE
from slotfill.annotation.stage import Annotation
from slotfill.core.passages import Layer, Passage
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options, Settings
from slotfill.training.records import Entity, Label, Record

UNCOVERED_WEIGHT = 0.4  # of the other words, for a slot that has a fill in a record that may have missed some
_PRONOUNS = HE | SHE | IT | SPEAKER | THEY | WE
_CHUNK = 500  # entities annotated at a time


@dataclass(frozen=True, slots=True)
class WordLabel:
    """A labelled span, in words counted through the whole passage."""

    slot: str  # may be one of `COARSE_SLOTS`
    first: int
    stop: int
    sure: bool  # if not, it is neither right nor wrong


@dataclass(frozen=True, slots=True)
class Example:
    record: Record
    query: Query
    passage: Passage
    labels: tuple[WordLabel, ...]

    def targets(self, slots: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Words by slots: 1 where a word fills the slot, and the weight of each cell, 0 where nothing is known.

        `slots` may end with `COARSE_SLOTS`, which only records that leave the level of places open have a say in.
        """
        columns = {slot: column for column, slot in enumerate(slots)}
        targets = np.zeros((sum(len(sentence.words) for sentence in self.passage.sentences), len(slots)), np.float32)
        weights = np.zeros_like(targets) + np.array([self._weight(slot) for slot in slots], np.float32)
        for label in sorted(self.labels, key=lambda label: label.sure):
            if label.slot in columns:
                targets[label.first : label.stop, columns[label.slot]] = label.sure
                weights[label.first : label.stop, columns[label.slot]] = label.sure
        return targets, weights

    def _weight(self, slot: str) -> float:
        if not slot.startswith(self.query.type.lower()):
            return 0
        if self.record.covers_slot(slot):
            return 1
        return UNCOVERED_WEIGHT * any(label.slot == slot and label.sure for label in self.labels)


def examples_of(records: Sequence[Record], settings: Settings, needs: tuple[Layer, ...] = ()) -> list[Example]:
    """An example for each passage about each entity of which the record knows something."""
    annotation, examples = Annotation(settings), []
    entities = [
        (record, named)
        for record in records
        for entity in record.entities
        if record.covers or any(not fill.optional for fill in entity.fills)
        for named in _under_each_name(record, entity)
    ]
    for at in tqdm(range(0, len(entities), _CHUNK), "annotating", unit="chunk", mininterval=2):
        chunk = entities[at : at + _CHUNK]
        pairs = [(Query("", entity.name, entity.type), Document("", record.text)) for record, entity in chunk]
        for (record, entity), reading in zip(chunk, annotation.annotate(pairs, Options(needs=needs))):
            for passage in reading.passages:
                if entity.name.lower() in _PRONOUNS:  # a sentence out of context, labelled for its "he"
                    passage = replace(passage, mentions=tuple(replace(m, kind="pronoun") for m in passage.mentions))
                examples.append(Example(record, reading.query, passage, tuple(_labels(record, entity, passage))))
    return examples


def _under_each_name(record: Record, entity: Entity) -> Iterator[Entity]:
    """The entity, and for some of those with an alias, the entity as a query for that alias finds it."""
    yield entity
    aliases = [fill for fill in entity.fills if fill.slot.endswith(":alternate_names") and not fill.optional]
    at = record.text.find(entity.name)
    if aliases and at >= 0 and aliases[0].start % 3 == 0:
        alias = record.text[aliases[0].start : aliases[0].end]
        fills = [fill for fill in entity.fills if record.text[fill.start : fill.end] != alias]
        yield replace(entity, name=alias, fills=(*fills, Label(aliases[0].slot, at, at + len(entity.name))))


def _labels(record: Record, entity: Entity, passage: Passage) -> Iterator[WordLabel]:
    for fill in entity.fills:
        for span in fill.mentions_in(record.text):
            before = 0
            for sentence in passage.sentences:
                first, stop = sentence.tokens(*span)
                if first < stop:
                    sure = span == (fill.start, fill.end) and not fill.optional
                    yield WordLabel(fill.slot, before + first, before + stop, sure)
                before += len(sentence.words)
