"""Checks a candidate's type and mends its boundaries."""

import re
from dataclasses import replace

from slotfill.core.dates import COUNTS, find_dates
from slotfill.core.names import HONORIFICS, word_set
from slotfill.core.passages import Candidate, Name, Sentence
from slotfill.core.slots import NAME_TYPES, Slot

OLDEST = 125

_EDGE_WORDS = word_set("the a an of in at on to for and or by with from as 's ’s former")
_OPENING_PRONOUNS = word_set("He His She Her It Its They Their We Our I My")
_NUMBER_WORDS = word_set("hundred thousand million billion dozen").union(COUNTS)
_ADDRESS = re.compile(r"(?<![\w.@-])(?![\w.-]*@)(?:https?://)?[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}(?:/[^\s<>\"]*[\w/])?")
_INFANT_UNITS = word_set("month months week weeks day days")
_PAIRS = {"(": ")", "“": "”", '"': '"'}


def checked(span: Candidate, slot: Slot, sentence: Sentence, written: str | None) -> tuple[Candidate, str] | None:
    """The candidate with its right boundaries, and its value; None if it cannot fill the slot."""
    if slot.values == ("date",):
        dates = find_dates(sentence.text, written, recent=slot.name != "per:date_of_birth")
        return _overlapping(span, sentence, [(date.start, date.end, date.value) for date in dates])
    if slot.values == ("address",):
        return _overlapping(span, sentence, [(*match.span(), match[0]) for match in _ADDRESS.finditer(sentence.text)])
    if slot.values == ("number",):
        mended = _number(span, slot, sentence)
    elif slot.values == ("phrase",):
        mended = _trimmed(span, sentence, _EDGE_WORDS)
    else:
        mended = _name(span, slot, sentence)
    return (mended, sentence.clean(mended.first, mended.stop)) if mended else None


def _overlapping(
    span: Candidate, sentence: Sentence, values: list[tuple[int, int, str]]
) -> tuple[Candidate, str] | None:
    """Of values at some offsets in the sentence, the one that shares most with the candidate."""
    start, end = sentence.starts[span.first], sentence.ends[span.stop - 1]
    best = max(values, key=lambda value: min(end, value[1]) - max(start, value[0]), default=None)
    if best is None or best[1] <= start or end <= best[0]:
        return None
    first, stop = sentence.tokens(sentence.start + best[0], sentence.start + best[1])
    return replace(span, first=first, stop=stop), best[2]


def is_number(word: str) -> bool:
    return word[0].isdigit() or word.lower() in _NUMBER_WORDS


def _number(span: Candidate, slot: Slot, sentence: Sentence) -> Candidate | None:
    words = sentence.words
    first = next((index for index in range(span.first, span.stop) if is_number(words[index])), None)
    if first is None:
        return None
    stop = first + 1
    while stop < len(words):
        joint = words[stop] == "-" and stop + 1 < len(words) and words[stop - 1].isalpha()
        joint = joint or (words[stop] == "and" and words[stop - 1] == "hundred" and stop + 1 < len(words))
        if words[stop + joint].lower() not in _NUMBER_WORDS and not (stop < span.stop and words[stop].isdecimal()):
            break
        stop += 1 + joint
    is_infant = not _INFANT_UNITS.isdisjoint(word for word in words[stop : stop + 2] if word != "-")
    if slot.name == "per:age" and (is_infant or (words[first].isdecimal() and int(words[first]) > OLDEST)):
        return None
    return replace(span, first=first, stop=stop)


def _trimmed(span: Candidate, sentence: Sentence, edges: frozenset[str]) -> Candidate | None:
    """Without small words or stray punctuation at either end."""
    words, first, stop = sentence.words, span.first, span.stop

    def is_loose(word: str) -> bool:
        return word in edges or word == "The" or not (any(map(str.isalnum, word)) or word in "+!")

    while first < stop and (is_loose(words[first]) or words[first].lower().rstrip(".") in edges & HONORIFICS):
        first += 1
    while (
        first < stop
        and is_loose(words[stop - 1])
        and not (stop - first > 2 and words[stop - 2] == "-" and words[stop - 1].isalpha())
    ):
        stop -= 1
    unclosed = [closing for opening, closing in _PAIRS.items() if words[first:stop].count(opening) == 1]
    if stop < len(words) and words[stop] in unclosed and words[first:stop].count(words[stop]) == (words[stop] == '"'):
        stop += 1
    return replace(span, first=first, stop=stop) if first < stop else None


def _name(span: Candidate, slot: Slot, sentence: Sentence) -> Candidate | None:
    wanted = {NAME_TYPES[value] for value in slot.values if value in NAME_TYPES}
    name = enclosing_name(span, sentence)
    if name and name.type in wanted and "," not in sentence.words[name.first : name.stop] and name.type != "LOC":
        span = replace(span, first=name.first, stop=name.stop)
    mended = _trimmed(span, sentence, _EDGE_WORDS | HONORIFICS if slot.values == ("person",) else _EDGE_WORDS)
    if mended and mended.first and sentence.clean(mended.first - 1, mended.stop) == "The Hague":
        return replace(mended, first=mended.first - 1)
    if mended is None or name is not None:
        return mended
    text = sentence.clean(mended.first, mended.stop)
    return None if text.islower() or text in _OPENING_PRONOUNS else mended


def enclosing_name(span: Candidate, sentence: Sentence) -> Name | None:
    return next((name for name in sentence.names if name.first <= span.first and span.stop <= name.stop), None)
