"""Finds the query's own name in a sentence, whatever the recogniser made of it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, chain

from slotfill.core.names import GENERATIONS, LEGAL_FORMS, Words, is_variant, name_words, organisation_name
from slotfill.core.passages import Name, Sentence
from slotfill.core.places import level_of
from slotfill.core.records import EntityType, Query

# Words that the recogniser may take into a name although they belong to the sentence round it.
_ROLES = frozenset(
    """the s president ceo chairman chairwoman chief director founder spokesman spokeswoman coach manager professor
    mr mrs ms dr sir dame lord lady king queen prince princess pope general gen captain capt colonel col lt sgt judge
    justice senator sen rep governor gov mayor minister rev reverend father sister bishop saint st us uk sultan
    emperor empress sheikh duke count baron cardinal admiral""".split()
)
_OBITUARY_NAME = re.compile(
    r"\b[A-Z]\w+ (?:[A-Z]\. )?\([\w -]{2,40}\) [A-Z][\w'’-]*\w(?<!['’]s)|^[A-Z][A-Z'’-]+, [A-Z][a-z]\w*"
)
_NATIONALITY_ENDINGS = ("ian", "can", "ish", "ese", "french", "dutch", "german", "israeli", "iraqi", "pakistani")


def anchored(sentence: Sentence, query: Query) -> Sentence:
    """The sentence with each spelling of the query's name as a name of its own, unless it is part of another name."""
    spans = *_obituary_forms(sentence, query), *_occurrences(sentence, query)
    if not spans:
        return sentence
    names = list(sentence.names)
    for first, stop in spans:
        overlapping = [name for name in names if name.first < stop and first < name.stop]
        whole = Name(
            min([first, *(n.first for n in overlapping)]), max([stop, *(n.stop for n in overlapping)]), query.type
        )
        if not names_query(sentence, whole, query):
            if _inside_another(sentence, first, stop, overlapping, query.type):
                continue
            whole = Name(first, stop, query.type)
        names = [*(name for name in names if name not in overlapping), whole]
    return replace(sentence, names=tuple(sorted(names, key=lambda name: name.first)))


def names_query(sentence: Sentence, name: Name, query: Query) -> bool:
    """Whether a name of the right type is the query's, in full."""
    if name.type != query.type:
        return False
    text = sentence.clean(name.first, name.stop)
    return any(name_words(text) == name_words(wanted) or is_variant(text, wanted, query.type) for wanted in query.names)


@lru_cache(maxsize=1024)
def _forms(query: Query) -> list[tuple[Words, str]]:
    """The words to look for, each with the name that they stand for."""
    forms = {name_words(name): name for name in query.names}
    if query.type == "ORG":
        forms = {organisation_name(name): name for name in query.names} | forms
    return [(form, name) for form, name in forms.items() if form]


def _occurrences(sentence: Sentence, query: Query) -> Iterator[tuple[int, int]]:
    tokens = list(map(name_words, sentence.words))
    words = tuple(chain.from_iterable(tokens))
    for form, name in _forms(query):
        if form[0] not in words:
            continue
        ends = list(accumulate(map(len, tokens)))  # of each token, in `words`
        for at, word in enumerate(words):
            if word == form[0] and words[at : at + len(form)] == form:
                first, stop = bisect_right(ends, at), bisect_right(ends, at + len(form) - 1) + 1
                if _is_written_as_name(sentence.clean(first, stop), name, len(form), query.type):
                    yield first, stop


def _obituary_forms(sentence: Sentence, query: Query) -> Iterator[tuple[int, int]]:
    """As in "Ines (Holt) Varga" and "VARGA, Ines", which the recogniser takes for two names."""
    if query.type == "PER":
        for match in _OBITUARY_NAME.finditer(sentence.text):
            if any(is_variant(match[0], name, "PER") for name in query.names):
                yield sentence.tokens(sentence.start + match.start(), sentence.start + match.end())


def _is_written_as_name(text: str, name: str, words: int, kind: EntityType) -> bool:
    """Whether it is no common word that happens to be spelt like the name: "apple" or "Who" for "WHO"."""
    if text.islower():
        return name.islower() or words > (1 if kind == "PER" else 2)
    return not (words == 1 and name.isupper() and len(name) < 5 and not text.isupper())


def _inside_another(sentence: Sentence, first: int, stop: int, overlapping: list[Name], kind: EntityType) -> bool:
    before = name_words(sentence.clean(min([first, *(name.first for name in overlapping)]), first))
    after = name_words(sentence.clean(stop, max([stop, *(name.stop for name in overlapping)])))
    if kind == "PER":
        following = "".join(name_words("".join(sentence.words[stop : stop + 1])))
        return bool({*before, *after} - _ROLES) or following in GENERATIONS - {"sr", "senior", "junior"}
    if all(name.type == "MISC" for name in overlapping):  # a product or event that bears its maker's name
        return False
    if before[-1:] == ("s",) or (stop - first > 1 and _is_nationality(before)):
        before = ()
    if stop - first > 1 and len(after) == 1 and sentence.words[stop].islower():  # "the Blue Harbour party"
        after = ()
    return bool({*before, *after} - _ROLES - LEGAL_FORMS)


def _is_nationality(words: tuple[str, ...]) -> bool:
    """As before "House of Commons": "British" or "United Kingdom"."""
    return (
        words[0].endswith(_NATIONALITY_ENDINGS)
        if len(words) == 1
        else len(words) > 1 and level_of(" ".join(words)) == "country"
    )
