"""Chooses, by their words alone, the sentences of a document that a network need read."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from slotfill.annotation.lexicon import HE, IT, ORGANISATION_NOUNS, PERSON_NOUNS, SHE, SPEAKER, THEY, WE
from slotfill.core.names import acronyms, name_words, organisation_name, person_name, word_set
from slotfill.core.passages import Sentence
from slotfill.core.records import Query

FOLLOWED = 6  # sentences after a name, while they keep referring back; no limit if the document opens with the name
LEAD = 7  # sentences read of a document that opens with the name, whatever they say
OPENING = 5  # a name within so many sentences of the start is read with all before it
MOST_INTRODUCTIONS = 20

_CUES = {"PER": HE | SHE | SPEAKER | PERSON_NOUNS, "ORG": IT | THEY | WE | ORGANISATION_NOUNS}
_COMMON = word_set("the of and for new national international american united general first university")
_WORD = re.compile(r"\w+")


@lru_cache(maxsize=1024)
def _name_pattern(query: Query) -> re.Pattern[str]:
    """Matches folded text wherever the entity's name, or a short form of it, may stand."""
    keys = set()
    for name in query.names:
        if query.type == "PER":
            person = person_name(name)
            keys |= {person.surname, *(word for word in person.given if len(word) > 2)}
        else:
            words = [word for word in organisation_name(name) if word not in _COMMON] or list(name_words(name))
            keys |= {*words[:1], *words[-1:], *acronyms(name)}
    spellings = ("[.'’ʼ]?".join(map(re.escape, key)) for key in sorted(keys) if key)
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(spellings)})(?![^\W_])")


def bearing_sentences(query: Query, folded: Sequence[str]) -> list[int]:
    """Those that may name the entity, their neighbours, and those that may go on about it."""
    search = _name_pattern(query).search
    seeds = [index for index, text in enumerate(folded) if search(text)]
    is_topic = seeds[:1] == [0]
    chosen = set(range(LEAD if is_topic else seeds[0] if seeds and seeds[0] < OPENING else 0))
    for seed, next_seed in zip(seeds, [*seeds[1:], len(folded)]):
        chosen.update((seed - 1, seed, seed + 1))
        last = seed
        for index in range(seed + 1, next_seed if is_topic else min(next_seed, seed + 1 + FOLLOWED)):
            if index - last > 3:
                break
            if not _CUES[query.type].isdisjoint(_WORD.findall(folded[index])):
                chosen.update(range(last, index + 1))
                last = index
    return sorted(index for index in chosen if 0 <= index < len(folded))


def introductions(read: Mapping[int, Sentence], texts: Sequence[str]) -> list[int]:
    """The unread sentences that may give in full the names that the read ones only shorten."""
    full, short = set(), {}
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
