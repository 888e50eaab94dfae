"""Annotated text on its way between stages. A span of tokens is `first` up to, not including, `stop`."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from typing import Literal, get_args

from slotfill.core.records import Query

NameType = Literal["PER", "ORG", "LOC", "MISC"]
# A "possible" mention is a pronoun or description that could be the entity's but was linked elsewhere.
MentionKind = Literal["name", "pronoun", "description", "possible"]
Layer = Literal["tags", "trees"]
TAGGED_TYPES: tuple[NameType, ...] = get_args(NameType)
NAME_TAGS = 1 + 2 * len(TAGGED_TYPES)


def name_tag(kind: NameType, goes_on: bool = False) -> int:
    """An odd number for the word that opens a name of this type, the next for its other words. 0 is for no name."""
    return 1 + 2 * TAGGED_TYPES.index(kind) + goes_on


@dataclass(frozen=True, slots=True)
class Name:
    """A named entity within one sentence."""

    first: int
    stop: int
    type: NameType


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int  # in the document
    text: str  # the document's own characters
    words: tuple[str, ...]  # with character entities decoded
    starts: tuple[int, ...]  # of each word, in `text`
    ends: tuple[int, ...]
    names: tuple[Name, ...] = ()
    tags: tuple[str, ...] = ()  # Penn part-of-speech tags, if the classifier asks for them
    tree: str = ""  # a bracketed constituency tree with one leaf per word, likewise

    def quote(self, first: int, stop: int) -> str:
        return self.text[self.starts[first] : self.ends[stop - 1]]

    def spaced(self, index: int) -> bool:
        """Whether white space parts a word from the one before. A line wrapped at a word's hyphen does not."""
        start, end = self.ends[index - 1], self.starts[index]
        hyphenated = self.words[index - 1] == "-" and index > 1 and self.starts[index - 1] == self.ends[index - 2]
        return start < end and not (hyphenated and "\n" in self.text[start:end])

    def clean(self, first: int, stop: int) -> str:
        """A span of tokens with markup decoded and white space collapsed."""
        text = self.words[first] if first < stop else ""
        for index in range(first + 1, stop):
            text += " " * self.spaced(index) + self.words[index]
        return text

    def offsets(self, first: int, stop: int) -> tuple[int, int]:
        """Where a span of tokens lies in the document."""
        return self.start + self.starts[first], self.start + self.ends[stop - 1]

    def tokens(self, start: int, end: int) -> tuple[int, int]:
        """The span of tokens that overlap these offsets in the document; empty if none does."""
        first = bisect_right(self.ends, start - self.start)
        return first, max(first, bisect_left(self.starts, end - self.start))

    @property
    def is_prose(self) -> bool:
        """Whether it ends as a sentence does, unlike a heading or a line of a list."""
        return self.text.rstrip("\"”’')]").endswith((".", "?", "!", "…"))

    def name_tags(self) -> list[int]:
        """Each word's `name_tag`."""
        tags = [0] * len(self.words)
        for name in self.names:
            opening = name_tag(name.type)
            tags[name.first : name.stop] = [opening] + [opening + 1] * (name.stop - name.first - 1)
        return tags


@dataclass(frozen=True, slots=True)
class Mention:
    sentence: int  # index into the sentences of the passage or analysis
    first: int
    stop: int
    kind: MentionKind


@dataclass(frozen=True, slots=True)
class Candidate:
    """A span that a classifier proposes for a slot."""

    slot: str
    sentence: int
    first: int
    stop: int
    score: float  # a probability


@dataclass(frozen=True, slots=True)
class Passage:
    """Neighbouring sentences that bear on a query, with the mentions of its entity."""

    sentences: tuple[Sentence, ...]
    mentions: tuple[Mention, ...]
    candidates: tuple[Candidate, ...] = ()

    def mention_tags(self) -> list[list[str]]:
        """The paper's special-mention tags (B, I, E, S or O) for each word of each sentence."""
        tags = [["O"] * len(sentence.words) for sentence in self.sentences]
        for mention in self.mentions:
            if mention.kind != "possible":
                length = mention.stop - mention.first
                marks = ["S"] if length == 1 else ["B", *["I"] * (length - 2), "E"]
                tags[mention.sentence][mention.first : mention.stop] = marks
        return tags


@dataclass(frozen=True, slots=True)
class Quote:
    """A name, where it lies in the document, and the sentence that holds it."""

    value: str
    start: int
    end: int
    sentence: str
    sentence_start: int


@dataclass(frozen=True, slots=True)
class Reading:
    """One document, read for one query. Annotation makes it and classification adds candidates."""

    query: Query
    doc: str
    date: str | None = None
    markup: bool = False
    named: bool = False  # whether the document names the entity at all
    passages: tuple[Passage, ...] = ()
    words: int = 0  # in all its passages, also those that classification drops
    is_topic: bool = False  # whether the document opens with the entity's name
    fullest: dict[str, Quote] = field(default_factory=dict)  # a short name's fullest form here
    keywords: tuple[str, ...] = ()  # words round the entity's mentions, to tell namesakes apart
