"""The annotation stage: documents in, passages with the entity's mentions out."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from itertools import islice

from slotfill.annotation.mentions import paper_mentions, special_mentions
from slotfill.annotation.passages import fullest_names, keywords_of, opens_with, passages_of
from slotfill.annotation.protocol import Analysis, Annotator
from slotfill.core.errors import InputError
from slotfill.core.passages import Reading
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options, Settings

ANNOTATORS = {"builtin": "slotfill.annotation.builtin:Builtin", "stanza": "slotfill.annotation.stanza_annotator:Stanza"}


class Annotation:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._annotators: dict[str, Annotator] = {}

    def warm_up(self, options: Options) -> None:
        self.annotate([(Query("", "Ann Roe", "PER"), Document("", "Ann Roe left."))], options)

    def version(self, options: Options) -> str:
        return self._settings.digest(options.annotator, self._annotator(options.annotator).files)

    def annotate(self, pairs: Sequence[tuple[Query, Document]], options: Options) -> list[Reading]:
        annotator = self._annotator(options.annotator)
        readings = [_reading(*pair, analysis, options) for pair, analysis in zip(pairs, annotator.analyse(pairs))]
        if options.needs or options.preset == "paper":  # whose validation goes by tags
            return _parsed(readings, annotator)
        return readings

    def _annotator(self, name: str) -> Annotator:
        if name not in ANNOTATORS:
            raise InputError(f"There is no annotator {name!r}. Choose from {', '.join(ANNOTATORS)}.")
        if name not in self._annotators:
            module, kind = ANNOTATORS[name].split(":")
            self._annotators[name] = getattr(import_module(module), kind)(self._settings)
        return self._annotators[name]


def _reading(query: Query, document: Document, analysis: Analysis, options: Options) -> Reading:
    if options.preset == "paper":
        mentions = paper_mentions(query, analysis)
    else:
        mentions = special_mentions(query, analysis, query.offset if document.id == query.docid else None)
    passages = passages_of(query, analysis, mentions)
    if not passages:
        return Reading(query, document.id)
    words = sum(len(sentence.words) for passage in passages for sentence in passage.sentences)
    fullest, keywords = fullest_names(analysis), keywords_of(query, passages)
    topic = opens_with(analysis, mentions)
    return Reading(query, document.id, document.date, document.markup, True, passages, words, topic, fullest, keywords)


def _parsed(readings: list[Reading], annotator: Annotator) -> list[Reading]:
    """The readings with tags and trees, which only the sentences of passages need."""
    parsed = iter(
        annotator.parse([s for reading in readings for passage in reading.passages for s in passage.sentences])
    )
    return [
        replace(
            reading,
            passages=tuple(replace(p, sentences=tuple(islice(parsed, len(p.sentences)))) for p in reading.passages),
        )
        for reading in readings
    ]
