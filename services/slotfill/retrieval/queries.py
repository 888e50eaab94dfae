"""Lucene queries for a name. They are built from its words, so no name is ever read as query syntax."""

from collections.abc import Iterable, Iterator
from typing import Any

from slotfill.core.names import Words, name_words
from slotfill.core.records import Query
from slotfill.core.settings import Options
from slotfill.retrieval import layout
from slotfill.retrieval.java import lucene
from slotfill.retrieval.spellings import spellings
from slotfill.retrieval.terms import terms

EXACT_BOOST = 4.0


def variants(query: Query) -> Any:
    """Documents that may hold the name or an alias in any spelling, the exact spelling first."""
    phrases = {name_words(name): EXACT_BOOST for name in query.names}
    loose: dict[tuple[Words, int], set[str]] = {}  # spellings that differ only in their first word go together
    for words, room in (spelling for name in query.names for spelling in spellings(name, query.type)):
        first, *rest = _terms(words)
        if room and rest:
            loose.setdefault((tuple(rest), room), set()).add(first)
        else:
            phrases.setdefault(words, 1.0)
    boosted = [lucene("search.BoostQuery")(_phrase(words), boost) for words, boost in phrases.items()]
    return combine("SHOULD", [*boosted, *(_near(sorted(firsts), *ending) for ending, firsts in loose.items())])


def cascade(query: Query) -> Iterator[Any]:
    """The paper's three levels: the phrase, all its terms, any of its terms."""
    names = [name_words(name) for name in query.names]
    yield combine("SHOULD", map(_phrase, names))
    for occur in "MUST", "SHOULD":
        yield combine("SHOULD", (combine(occur, (_phrase((word,)) for word in words)) for words in names))


def within_dates(search: Any, options: Options) -> Any:
    if not (options.since or options.until):
        return search
    first = options.since or "0"  # an undated document has the empty term, which lies before any date
    dates = lucene("search.TermRangeQuery").newStringRange(layout.DATE, first, options.until or "9999-99", True, True)
    return _build([(search, "MUST"), (dates, "FILTER")])


def exactly(field: str, value: str) -> Any:
    return lucene("search.TermQuery")(lucene("index.Term")(field, layout.escape(value)))


def without_key(search: Any, key: str) -> Any:
    return _build([(search, "MUST"), (exactly(layout.KEY, key), "MUST_NOT")])


def combine(occur: str, parts: Iterable[Any]) -> Any:
    return _build([(part, occur) for part in parts])


def _build(clauses: list[tuple[Any, str]]) -> Any:
    builder = lucene("search.BooleanQuery$Builder")()
    for part, occur in clauses:
        builder.add(part, getattr(lucene("search.BooleanClause$Occur"), occur))
    return builder.build()


def _phrase(words: Words) -> Any:
    return lucene("search.PhraseQuery")(0, layout.TERMS, *_terms(words))


def _near(firsts: list[str], rest: Words, room: int) -> Any:
    """The words in order, with at most `room` others among them. A sloppy phrase would take them in any order."""
    intervals = lucene("queries.intervals.Intervals")
    first = getattr(intervals, "or")(*map(intervals.term, firsts)) if len(firsts) > 1 else intervals.term(firsts[0])
    ordered = intervals.ordered(first, *map(intervals.term, rest))
    return lucene("queries.intervals.IntervalQuery")(layout.TERMS, intervals.maxgaps(room, ordered))


def _terms(words: Words) -> list[str]:
    return terms(" ".join(words)).split() or [""]
