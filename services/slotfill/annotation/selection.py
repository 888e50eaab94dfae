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
    """Folded, and with plain apostrophes: a pattern that lists a curly one takes ten times as long to compile."""
    return fold(text).replace("’", "'")


@lru_cache(maxsize=1024)
def _name_patterns(query: Query) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For searchable text: where a short form of the name may stand, if capitalised, and where the whole name does."""
    keys: set[Words] = set()
    for name in query.names:
        if query.type == "PER":
            person = person_name(name)
            keys |= {(person.surname,), *((word,) for word in person.given if len(word) > 2)}
        else:
            words = organisation_name(name)
            opening = words if words[1:2] == ("of",) else words[: 2 if _COMMON.intersection(words[:1]) else 1]
            keys |= {opening, ("the", *words[-1:]), *((short,) for short in acronyms(name))}
    return _any_of(keys), _any_of(map(organisation_name, query.names))


def _any_of(phrases: Iterable[Words]) -> re.Pattern[str]:
    def spelt(word: str) -> str:
        return "(?:and|&)" if word == "and" else "[.']?".join(map(re.escape, word))

    spellings = (r"[\W_]*".join(map(spelt, phrase)) for phrase in sorted(phrases) if any(phrase))
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(spellings) or '(?!)'})(?![^\W_])")


def bearing_sentences(query: Query, texts: Sequence[str], folded: Sequence[str]) -> list[int]:
    """Those that may name the entity, their neighbours, and those that may go on about it."""
    short, whole = _name_patterns(query)
    seeds = [
        index
        for index, text in enumerate(folded)
        if whole.search(text)
        or (short.search(text) and short.search(searchable(_LOWER_CASE_WORD.sub("", texts[index]))))
    ]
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
