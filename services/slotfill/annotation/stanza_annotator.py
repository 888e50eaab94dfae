"""The `stanza` annotator: Stanza's tokenizer, tagger, entities, constituency parser and coreference."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from cachetools import LRUCache

from slotfill.annotation.anchors import anchored
from slotfill.annotation.protocol import Analysis
from slotfill.annotation.recogniser import names_of
from slotfill.annotation.selection import bearing_sentences, introductions, searchable
from slotfill.annotation.stanza_chains import chains_of, stanza_document
from slotfill.annotation.stanza_pipeline import load_pipeline, model_folder
from slotfill.annotation.stanza_sentences import tokenised
from slotfill.core.passages import TAGGED_TYPES, NameType, Sentence, name_tag
from slotfill.core.records import Document, Query
from slotfill.core.settings import Settings

CACHED_WORDS = 1_000_000  # of tokenised documents

# The types of OntoNotes and of CoNLL. Dates and numbers are no names.
_TYPES: dict[str, NameType] = {
    **{kind: kind for kind in TAGGED_TYPES},
    "PERSON": "PER",
    **dict.fromkeys(["GPE", "FAC"], "LOC"),
    **dict.fromkeys(["NORP", "PRODUCT", "EVENT", "WORK_OF_ART", "LAW", "LANGUAGE"], "MISC"),
}


class Stanza:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.files = (str(model_folder(settings) / "resources.json"),)  # it lists each model's checksum
        self._documents: LRUCache[tuple[str, bool], tuple[list[Sentence], dict[int, Sentence]]] = LRUCache(
            CACHED_WORDS, lambda cached: min(CACHED_WORDS, 50 + sum(len(s.words) for s in cached[0]))
        )

    @cached_property
    def _pipeline(self) -> Any:
        return load_pipeline(self._settings)

    def analyse(self, pairs: Sequence[tuple[Query, Document]]) -> list[Analysis]:
        return [self._analyse(*pair) for pair in pairs]

    def parse(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        distinct = list(dict.fromkeys(sentence.words for sentence in sentences))
        syntax = {}
        for words, parsed in zip(distinct, self._run("pos,constituency", distinct)):
            tags = tuple(word.xpos for word in parsed.words)
            for leaf, tag in zip(parsed.constituency.yield_preterminals(), tags):
                leaf.label = tag  # some parsers use universal tags
            syntax[words] = tags, str(parsed.constituency)
        return [replace(s, tags=syntax[s.words][0], tree=syntax[s.words][1]) for s in sentences]

    def _analyse(self, query: Query, document: Document) -> Analysis:
        """The tokenizer reads the whole document, and the other models only what may bear on the query."""
        key = document.text, document.markup
        if key not in self._documents:
            self._documents[key] = tokenised(self._pipeline, document), {}
        sentences, named = self._documents[key]
        texts = [sentence.clean(0, len(sentence.words)) for sentence in sentences]

        def with_names(indexes: list[int]) -> dict[int, Sentence]:
            fresh = [index for index in indexes if index not in named]
            for index, tagged in zip(fresh, self._run("ner", [sentences[index].words for index in fresh])):
                named[index] = replace(sentences[index], names=names_of(_tag(token.ner) for token in tagged.tokens))
            return {index: named[index] for index in indexes}

        near = with_names(bearing_sentences(query, texts, list(map(searchable, texts))))
        read = sorted((near | with_names(introductions(near, texts))).items())
        chosen = tuple(anchored(sentence, query) for _, sentence in read)
        return Analysis(chosen, chains_of(self._pipeline, chosen, query))

    def _run(self, processors: str, sentences: Sequence[Sequence[str]]) -> list[Any]:
        return self._pipeline(stanza_document(sentences), processors=processors).sentences if sentences else []


def _tag(bioes: str) -> int:
    """A tag such as "B-PERSON", numbered as in `Sentence.name_tags`."""
    place, _, kind = bioes.partition("-")
    return name_tag(_TYPES[kind], place in "IE") if kind in _TYPES else 0
