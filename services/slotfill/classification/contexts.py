"""A passage as a question-answering model reads it: with the entity's name in place of its other mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from slotfill.core.names import name_words, word_set
from slotfill.core.passages import Candidate, Mention, Passage, Sentence
from slotfill.core.records import Query
from slotfill.core.slots import NAME_TYPES, Slot

_POSSESSIVES = word_set("his her its their our my")
# After "her" one of these shows that it is an object, and no possessive.
_AFTER_OBJECT = word_set("a an the to of in on at as by for from with and that when after")
_SEPARATORS = word_set(", ; and")


@dataclass(frozen=True, slots=True)
class Context:
    """Its words are counted through the whole passage."""

    passage: Passage
    text: str
    ends: np.ndarray  # of each word, in `text`
    sentences: np.ndarray  # each word's

    @classmethod
    def of(cls, query: Query, passage: Passage) -> "Context":
        shown = [
            [" " * (start != before) + word for word, start, before in zip(s.words, s.starts, (None, *s.ends))]
            for s in passage.sentences
        ]
        named = set()  # once a sentence is enough, and reads as prose
        for mention in sorted(passage.mentions, key=lambda mention: mention.first):
            if mention.kind != "possible" and mention.sentence not in named:
                named.add(mention.sentence)
                if name := _spelt_out(query, passage.sentences[mention.sentence], mention):
                    rest = [""] * (mention.stop - mention.first - 1)
                    shown[mention.sentence][mention.first : mention.stop] = [f" {name}", *rest]
        words = [word for sentence in shown for word in sentence]
        sentences = np.repeat(np.arange(len(shown)), list(map(len, shown)))
        return cls(passage, "".join(words), np.cumsum(list(map(len, words))), sentences)

    def words_at(self, offsets: Sequence[int]) -> np.ndarray:
        return np.searchsorted(self.ends, offsets, "right")

    def candidates(self, slot: Slot, first: int, stop: int, score: float) -> Iterator[Candidate]:
        """An answer as spans of its sentence: one for each item of a list, and none for the entity itself."""
        index = int(self.sentences[first])
        opening, sentence = int(np.searchsorted(self.sentences, index)), self.passage.sentences[index]
        own = [m for m in self.passage.mentions if m.sentence == index and m.kind != "possible"]
        for start, end in _items(slot, sentence, first - opening, stop - opening):
            if slot.values == ("alias",) or not any(m.first <= start and end <= m.stop for m in own):
                yield Candidate(slot.name, index, start, end, score)


def _spelt_out(query: Query, sentence: Sentence, mention: Mention) -> str | None:
    """What stands for a pronoun or a short name. A fuller name or a description says more, and stays."""
    words = sentence.clean(mention.first, mention.stop)
    if mention.kind == "name":
        return query.name if len(name_words(words)) < len(name_words(query.name)) else None
    if mention.kind == "description":
        return query.name if mention.stop - mention.first < 3 else None
    following = "".join(sentence.words[mention.stop : mention.stop + 1])
    is_object = words.lower() == "her" and (following in _AFTER_OBJECT or not following[:1].isalnum())
    return f"{query.name}'s" if words.lower() in _POSSESSIVES and not is_object else query.name


def _items(slot: Slot, sentence: Sentence, first: int, stop: int) -> list[tuple[int, int]]:
    """The names in an answer if the slot takes names, or the items of a list if it takes many."""
    names = [name for name in sentence.names if name.first < stop and first < name.stop]
    types = {NAME_TYPES[value] for value in slot.values if value in NAME_TYPES}
    if names and types:
        return [(name.first, name.stop) for name in names if name.type in types][: None if slot.many else 1]
    if not slot.many or slot.values == ("date",):
        return [(first, stop)]

    def separates(at: int) -> bool:
        return sentence.words[at] in _SEPARATORS and not any(name.first < at < name.stop - 1 for name in names)

    runs = (list(run) for between, run in groupby(range(first, stop), separates) if not between)
    return [(run[0], run[-1] + 1) for run in runs]
