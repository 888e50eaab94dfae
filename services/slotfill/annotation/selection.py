"""Chooses, by their words alone, the sentences of a document that a network need read."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from slotfill.annotation.lexicon import HE, IT, KIN, ORGANISATION_NOUNS, PERSON_NOUNS, SHE, SPEAKER, THEY, WE
from slotfill.core.names import Words, acronyms, fold, organisation_name, person_name, word_set
from slotfill.core.passages import Sentence
from slotfill.core.records import Query

# Sentences after a name, while they keep referring back; no limit if the document opens with the name.
FOLLOWED = {"PER": 5, "ORG": 2}
LEAD = 11  # sentences read of a document that opens with the name, whatever they say
OPENING = 5  # a name within so many sentences of the start is read with all before it
ANTECEDENT_REACH = 8  # sentences
MOST_INTRODUCTIONS = 20

_CUES = {"PER": HE | SHE | SPEAKER | PERSON_NOUNS | KIN, "ORG": IT | THEY | WE | ORGANISATION_NOUNS}
_BACKWARD = HE | SHE
_COMMON = word_set("new national international american united general first royal federal")
_WORD = re.compile(r"\w+")
_LOWER_CASE_WORD = re.compile(r"\b(?!the\b)[a-z]+\b")


def searchable(text: str) -> str:
    """Folded, and with dots for apostrophes: a word of a name may have either between its letters."""
    return fold(text).replace("’", ".").replace("'", ".")


@lru_cache(maxsize=1024)
def _short_forms(query: Query) -> set[Words]:
    """The phrases that may stand for the name, if capitalised."""
    keys: set[Words] = set()
    for name in query.names:
        if query.type == "PER":
            person = person_name(name)
            keys |= {(person.surname,), *((word,) for word in person.given if len(word) > 2)}
        else:
            words = organisation_name(name)
            opening = words if words[1:2] == ("of",) else words[: 2 if _COMMON.intersection(words[:1]) else 1]
            keys |= {opening, ("the", *words[-1:]), *((short,) for short in acronyms(name))}
    return keys


@lru_cache(maxsize=4096)
def _pattern(phrase: Words) -> re.Pattern[str]:
    spelling = r"[\W_]*".join("(?:and|&)" if word == "and" else r"\.?".join(word) for word in phrase)
    return re.compile(rf"(?<![^\W_]){spelling}(?![^\W_])")


def _holding(phrases: Iterable[Words], texts: Mapping[int, str]) -> set[int]:
    """Which searchable texts hold any of the phrases. A pattern is slow to compile, so its words are sought first."""
    found: set[int] = set()
    undotted = {index: text.replace(".", "") for index, text in texts.items()}
    for phrase in filter(any, phrases):
        likely: Iterable[int] = undotted.keys() - found
        for word in set(phrase) - {"and"}:
            likely = [index for index in likely if word in undotted[index]]
        found.update(index for index in likely if _pattern(phrase).search(texts[index]))
    return found


def bearing_sentences(query: Query, texts: Sequence[str], folded: Sequence[str]) -> list[int]:
    """Those that may name the entity, their neighbours, and those that may go on about it."""
    short, every = _short_forms(query), dict(enumerate(folded))
    capitals = {index: searchable(_LOWER_CASE_WORD.sub("", texts[index])) for index in _holding(short, every)}
    named = _holding(short, capitals)
    others = {index: text for index, text in every.items() if index not in named}
    seeds = sorted(named | _holding(map(organisation_name, query.names), others))
    is_topic = seeds[:1] == [0]
    chosen = set(range(LEAD if is_topic else seeds[0] if seeds and seeds[0] < OPENING else 0))
    for seed, next_seed in zip(seeds, [*seeds[1:], len(folded)]):
        chosen.update((seed - 1, seed))
        chosen.update(range(_antecedent_bound(seed, folded), seed))
        last = seed
        for index in range(seed + 1, next_seed if is_topic else min(next_seed, seed + 1 + FOLLOWED[query.type])):
            if index - last > (3 if is_topic else 2):
                break
            if not _CUES[query.type].isdisjoint(_WORD.findall(folded[index])):
                chosen.update(range(last, index + 1))
                last = index
    return sorted(index for index in chosen if 0 <= index < len(folded))


def _antecedent_bound(index: int, folded: Sequence[str]) -> int:
    """How far back lies the name behind this sentence's pronouns: "She married Roe" says whose spouse Roe is."""
    first = index
    while first > max(0, index - ANTECEDENT_REACH) and not _BACKWARD.isdisjoint(_WORD.findall(folded[first])):
        first -= 1
    return first


def introductions(read: Mapping[int, Sentence], texts: Sequence[str]) -> list[int]:
    """The unread sentences that may give in full the names that the read ones only shorten."""
    full, short = set[str](), dict[str, int]()
    for index, sentence in read.items():
        for name in sentence.names:
            words = sentence.words[name.first : name.stop]
            if len(words) > 1:
                full.update(words)
            elif name.type in ("PER", "ORG"):
                short.setdefault(words[0], index)
    wanted = [(word, index) for word, index in short.items() if word not in full][:MOST_INTRODUCTIONS]
    firsts = {next((first for first in range(index) if word in texts[first]), index) for word, index in wanted}
    return sorted(firsts - read.keys())
