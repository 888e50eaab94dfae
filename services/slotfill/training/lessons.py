"""Passages of unlabelled text, with a teacher's scores for every word."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from tqdm import tqdm

from slotfill.annotation.builtin import Builtin
from slotfill.annotation.stage import Annotation
from slotfill.classification.tagger import Tagger, View, view_features
from slotfill.core.passages import Passage, Sentence
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options, Settings
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import infer
from slotfill.training.teacher import Teacher

TEACHER_SHARE = 0.7  # of a logit; the rest is the small tagger's, whose mistakes are other ones
LEAST_NAMES, WORDS_PER_NAME = 8, 120  # how many of a document's names it is read for
_CHUNK = 50  # documents annotated at a time


@dataclass(frozen=True, slots=True)
class Lesson:
    query: Query
    sentences: tuple[Sentence, ...]
    features: np.ndarray  # as in a `View`
    logits: np.ndarray  # words by slots, and then the link


def passages_in(documents: Sequence[Document], settings: Settings) -> Iterator[tuple[Query, Passage]]:
    """The passages about each document's first name, and about others of its names drawn at random."""
    annotation = Annotation(settings)
    builtin = cast(Builtin, annotation.annotator("builtin"))
    for at in tqdm(range(0, len(documents), _CHUNK), "annotating", unit="chunk", mininterval=2):
        chunk = documents[at : at + _CHUNK]
        pairs = [
            (query, document)
            for document, text in zip(chunk, builtin.read(chunk))
            for query in _queries(document, text)
        ]
        for reading in annotation.annotate(pairs, Options()):
            yield from ((reading.query, passage) for passage in reading.passages)


def _queries(document: Document, sentences: Sequence[Sentence]) -> list[Query]:
    named = dict.fromkeys(
        Query("", sentence.clean(name.first, name.stop), name.type)
        for sentence in sentences
        for name in sentence.names
        if name.type == "PER" or name.type == "ORG"
    )
    words = Counter(word for query in named for word in query.name.split())
    full = [query for query in named if words[query.name] < 2]  # not a word of a longer name
    number = max(LEAST_NAMES, sum(len(sentence.words) for sentence in sentences) // WORDS_PER_NAME)
    return full[:1] + random.Random(document.id).sample(full[1:], min(number, len(full[1:])))


def lessons_of(passages: Sequence[tuple[Query, Passage]], teacher: Teacher, tagger: Tagger) -> list[Lesson]:
    def predict(batch: list[tuple[Query, Passage]]) -> list[Lesson]:
        texts = [passage.sentences for _, passage in batch]
        views = [View(text, 0, view_features(*pair)) for text, pair in enumerate(batch)]
        large = torch.column_stack(teacher(texts, views))
        small = torch.column_stack(tagger([Pieces.of(text) for text in texts], views))
        logits = small.lerp(large, TEACHER_SHARE).half().cpu().numpy()
        parts = np.split(logits, np.cumsum([view.features.shape[1] for view in views])[:-1])
        return [Lesson(query, p.sentences, view.features, part) for (query, p), view, part in zip(batch, views, parts)]

    lengths = [sum(len(sentence.words) for sentence in passage.sentences) for _, passage in passages]
    return infer(predict, passages, lengths, teacher)
