"""The default annotator: rules for sentences, a small network for names, and a coreference sieve."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from cachetools import LRUCache

from slotfill.annotation import pronouns, recogniser
from slotfill.annotation.anchors import anchored
from slotfill.annotation.coreference import Discourse
from slotfill.annotation.protocol import Analysis
from slotfill.annotation.segments import readable, sentence_spans, tokenise
from slotfill.annotation.selection import bearing_sentences, introductions, searchable
from slotfill.core.passages import Sentence
from slotfill.core.records import Document, Query
from slotfill.core.settings import Settings
from slotfill.neural.runtime import load_network

if TYPE_CHECKING:
    from slotfill.annotation.syntax import Parser

CACHED_CHARACTERS = 20_000_000  # of documents cut into sentences
CACHED_WORDS = 500_000  # of sentences with their names


@dataclass(frozen=True, slots=True)
class Segmented:
    """A document as the texts of its sentences."""

    starts: list[int]
    texts: list[str]
    folded: list[str]
    markup: bool


class Builtin:
    files: ClassVar[tuple[str, ...]] = (recogniser.FILE, pronouns.FILE, "syntax.safetensors")

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._documents: LRUCache[tuple[str, bool], Segmented] = LRUCache(
            CACHED_CHARACTERS, lambda document: min(CACHED_CHARACTERS, 100 + sum(map(len, document.texts)))
        )
        self._sentences: LRUCache[tuple[str, bool], Sentence] = LRUCache(CACHED_WORDS, lambda s: 10 + len(s.words))

    @cached_property
    def _recogniser(self) -> recogniser.Recogniser:
        return load_network(recogniser.Recogniser, recogniser.FILE, self._settings)

    @cached_property
    def _parser(self) -> "Parser":
        from slotfill.annotation.syntax import Parser

        return Parser(self._settings)

    @cached_property
    def _pronoun_weights(self) -> dict[str, float]:
        return pronouns.load_pronoun_weights(self._settings)

    def read(self, documents: Sequence[Document]) -> list[list[Sentence]]:
        """Every sentence of each document, with its names."""
        segmented = [self._segment(document) for document in documents]
        found = self._named(segmented, [range(len(parts.texts)) for parts in segmented])
        return [
            [_placed(sentence, parts.starts[index], document) for index, sentence in sentences.items()]
            for document, parts, sentences in zip(documents, segmented, found)
        ]

    def analyse(self, pairs: Sequence[tuple[Query, Document]]) -> list[Analysis]:
        segmented = [self._segment(document) for _, document in pairs]
        chosen = [bearing_sentences(query, parts.texts, parts.folded) for (query, _), parts in zip(pairs, segmented)]
        found = self._named(segmented, chosen)
        earlier = [introductions(sentences, parts.texts) for sentences, parts in zip(found, segmented)]
        analyses = []
        for (query, document), parts, near, far in zip(pairs, segmented, found, self._named(segmented, earlier)):
            sentences = tuple(
                anchored(_placed(sentence, parts.starts[index], document), query)
                for index, sentence in sorted((near | far).items())
                if sentence.words
            )
            analyses.append(Analysis(sentences, Discourse(sentences, self._pronoun_weights).chains()))
        return analyses

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return self._parser.parse(sentences)

    def _segment(self, document: Document) -> Segmented:
        key = document.text, document.markup
        if key not in self._documents:
            text = readable(document)
            spans = sentence_spans(text)
            texts = [text[start:end] for start, end in spans]
            self._documents[key] = Segmented(
                [start for start, _ in spans], texts, list(map(searchable, texts)), document.markup
            )
        return self._documents[key]

    def _named(self, documents: list[Segmented], chosen: Sequence[Iterable[int]]) -> list[dict[int, Sentence]]:
        """The chosen sentences of each document with their names. The network reads a sentence once."""
        keys = [
            {index: (parts.texts[index], parts.markup) for index in indexes}
            for parts, indexes in zip(documents, chosen)
        ]
        wanted = dict.fromkeys(key for document in keys for key in document.values())
        known = {key: self._sentences[key] for key in wanted if key in self._sentences}
        fresh = {key: tokenise(*key) for key in wanted if key not in known}
        for (key, sentence), names in zip(fresh.items(), self._recogniser.recognise(list(fresh.values()))):
            known[key] = self._sentences[key] = replace(sentence, names=names)
        return [{index: known[key] for index, key in document.items()} for document in keys]


def _placed(sentence: Sentence, start: int, document: Document) -> Sentence:
    text = document.text[start : start + len(sentence.text)]
    return Sentence(start, text, sentence.words, sentence.starts, sentence.ends, sentence.names)
