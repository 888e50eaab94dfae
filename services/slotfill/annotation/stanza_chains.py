"""Stanza's coreference, run in windows and cut down to the names, pronouns and descriptions that the stage marks."""

from collections.abc import Iterator, Sequence
from typing import Any

import stanza

from slotfill.annotation.anaphors import anaphors
from slotfill.annotation.anchors import names_query
from slotfill.core.names import word_set
from slotfill.core.passages import Mention, Sentence
from slotfill.core.records import Query

WINDOW = 1500  # words resolved at a time: the model compares every word with every other
MOST_PIECES = 6  # of a word. Stanza never returns from a sentence of over 1,020, and ours have at most 150 words.

_NOT_BEFORE_HEAD = word_set("of in at for from to with by on and or ,")
_AFTER_HEAD = word_set(", ( who which")


def stanza_document(sentences: Sequence[Sequence[str]]) -> stanza.Document:
    """Each word as a token of its own, short and without spaces."""
    return stanza.Document(
        [[{"id": at, "text": "_".join(word[:50].split())} for at, word in enumerate(words, 1)] for words in sentences]
    )


def chains_of(pipeline: Any, sentences: Sequence[Sentence], query: Query) -> tuple[tuple[Mention, ...], ...]:
    """A name that Stanza links to nothing is a chain of its own."""
    tokenizer, chains = pipeline.processors["coref"]._model.tokenizer, []
    reserved = set(tokenizer.all_special_tokens) - {tokenizer.unk_token}

    def safe(word: str) -> str:
        pieces = tokenizer.tokenize("_".join(word[:50].split()))
        return word if 0 < len(pieces) <= MOST_PIECES and reserved.isdisjoint(pieces) else "_"

    for window in _windows(sentences, query):
        words = [list(map(safe, sentences[index].words)) for index in window]
        # One document a call: Stanza's bulk processing leaves coreference out.
        for chain in pipeline(stanza_document(words), processors="coref").coref:
            spans = ((window[m.sentence], m.start_word, m.end_word) for m in chain.mentions)
            mentions = (mention_of(sentences[span[0]], *span) for span in spans)
            chains.append(tuple(dict.fromkeys(filter(None, mentions))))
    linked = {mention for chain in chains for mention in chain}
    names = (Mention(index, n.first, n.stop, "name") for index, s in enumerate(sentences) for n in s.names)
    return (*filter(None, chains), *((name,) for name in names if name not in linked))


def _windows(sentences: Sequence[Sentence], query: Query) -> Iterator[list[int]]:
    """Runs of sentences. A later one opens with the last sentence that named the entity in full."""
    window, naming, size = list[int](), list[int](), 0
    for index, sentence in enumerate(sentences):
        if size + len(sentence.words) > WINDOW:
            yield window
            window, size = naming.copy(), 0
        window.append(index)
        size += len(sentence.words)
        if any(names_query(sentence, name, query) for name in sentence.names):
            naming = [index]
    if window:
        yield window


def mention_of(sentence: Sentence, index: int, first: int, stop: int) -> Mention | None:
    """What heads a phrase: "Roe" in "the pilot Roe, 54", and nothing in "Roe's son" or "a friend of Roe"."""
    words = sentence.words
    stop -= stop - first > 1 and words[stop - 1] in ("'s", "’s")
    for name in sentence.names:
        ends_phrase = name.stop == stop or (name.stop < stop and words[name.stop] in _AFTER_HEAD)
        is_within = first <= name.first < stop <= name.stop
        if (is_within or (first <= name.first and ends_phrase)) and _NOT_BEFORE_HEAD.isdisjoint(
            words[first : name.first]
        ):
            return Mention(index, name.first, name.stop, "name")
    for anaphor in anaphors(sentence):
        if anaphor.first == first and (anaphor.stop == stop or not anaphor.is_pronoun and anaphor.stop < stop):
            return Mention(index, first, anaphor.stop, "pronoun" if anaphor.is_pronoun else "description")
    return None
