"""What goes in and what comes out. Offsets count characters of `Document.text`; ends are exclusive."""

from dataclasses import dataclass
from typing import Literal

EntityType = Literal["PER", "ORG"]


@dataclass(frozen=True, slots=True)
class Query:
    """A person or organisation to find facts about."""

    id: str
    name: str
    type: EntityType
    aliases: tuple[str, ...] = ()
    docid: str | None = None  # a document about this bearer of the name, rather than a namesake
    context: str | None = None  # or a few words that tell them apart
    ignore: tuple[str, ...] = ()  # slots to leave out
    offset: int | None = None  # where the name stands in that document, should others there bear it too

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    date: str | None = None  # YYYY-MM-DD
    title: str | None = None
    markup: bool = False  # the text is raw SGML: tags are skipped and character entities decoded
    newsgroup: bool = False


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file or document that could not be read."""

    source: str
    reason: str


@dataclass(frozen=True, slots=True)
class Evidence:
    """The words that prove a fill: `document.text[start:end] == text`."""

    doc: str
    date: str | None
    start: int
    end: int
    text: str
    sentence: str  # the document's own characters, from `sentence_start` on
    sentence_start: int
    mention: tuple[int, int]  # the nearest mention of the entity, which may lie in another sentence
    markup: bool = False


@dataclass(frozen=True, slots=True)
class Fill:
    slot: str
    value: str
    confidence: float
    evidence: tuple[Evidence, ...]  # strongest first
    rivals: tuple["Fill", ...] = ()  # for a one-value slot, the conflicting values that lost


@dataclass(frozen=True, slots=True)
class Profile:
    """What validation makes of one query's documents."""

    fills: tuple[Fill, ...] = ()
    notes: tuple[str, ...] = ()  # cautions for the reader, such as a name that several people bear


@dataclass(frozen=True, slots=True)
class Answer:
    """A query's fills, and how they came about."""

    query: Query
    fills: tuple[Fill, ...] = ()
    notes: tuple[str, ...] = ()
    matched: int = 0  # documents that retrieval found, before the cap
    read: int = 0  # documents handed to annotation
    named: int = 0  # documents read that really name the entity
    capped: bool = False  # more documents matched than `max_docs`
    skipped: tuple[Skipped, ...] = ()
    error: str | None = None
    filtered: int = 0  # documents that would match, but for `since` and `until`

    @property
    def status(self) -> Literal["failed", "not found", "capped", "ok"]:
        if self.error:
            return "failed"
        if not self.named:
            return "not found"
        return "capped" if self.capped else "ok"
