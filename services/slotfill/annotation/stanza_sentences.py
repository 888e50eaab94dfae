"""Stanza's tokens as sentences with offsets into the user's text, cut to sizes that its other models can take."""

import html
import re
from collections.abc import Iterator
from typing import Any

from slotfill.annotation.segments import readable
from slotfill.core.passages import Sentence
from slotfill.core.records import Document

MOST_WORDS = 150  # a longer sentence is cut

_CHARACTER_ENTITY = re.compile(r"(&#?\w{1,8};)")
_UNSEEN = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\u200b\ufeff\ud800-\udfff]")


def tokenised(pipeline: Any, document: Document) -> list[Sentence]:
    text, origins = _decoded(document)
    if not text.strip():
        return []
    sentences = []
    for sentence in pipeline(text, processors="tokenize").sentences:
        spans = [span for token in sentence.tokens for span in _word_spans(token)]
        for cut in range(0, len(spans), MOST_WORDS):
            own = spans[cut : cut + MOST_WORDS]
            opening = origins[own[0][0]]
            sentences.append(
                Sentence(
                    opening,
                    document.text[opening : origins[own[-1][1]]],
                    tuple(" ".join(text[start:end].split()) for start, end in own),
                    tuple(origins[start] - opening for start, _ in own),
                    tuple(origins[end] - opening for _, end in own),
                )
            )
    return sentences


def _decoded(document: Document) -> tuple[str, range | list[int]]:
    """The text without markup, and where each of its offsets lies in the document."""
    text = readable(document)
    origins: range | list[int] = range(len(text) + 1)
    if document.markup:
        parts, origins, at = [], [], 0
        for index, part in enumerate(_CHARACTER_ENTITY.split(text)):
            parts.append(html.unescape(part) if index % 2 and len(html.unescape(part)) == 1 else part)
            origins += range(at, at + len(parts[-1]))
            at += len(part)
        text, origins = "".join(parts), [*origins, at]
    return _UNSEEN.sub(" ", text), origins


def _word_spans(token: Any) -> Iterator[tuple[int, int]]:
    """A token such as "Roe's" is two words, unless Stanza respelt them and so knows no offsets."""
    spans = [(word.start_char, word.end_char) for word in token.words]
    placed = spans and all(start is not None and start < end for start, end in spans)
    return iter(spans if placed else [(token.start_char, token.end_char)])
