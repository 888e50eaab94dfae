"""Finds a known value in a text: the longest match that holds something useful for the slot's type."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from slotfill.annotation import recogniser
from slotfill.annotation.segments import sentence_spans, tokenise
from slotfill.annotation.syntax import Parser
from slotfill.core.dates import dates_agree, find_dates
from slotfill.core.names import fold, name_words
from slotfill.core.passages import Sentence
from slotfill.core.settings import Settings
from slotfill.core.slots import NAME_TYPES, Slot
from slotfill.neural.runtime import load_network
from slotfill.training.records import Span
from slotfill.validation.spans import is_number

MOST_TRIED = 20  # matches of one value that a network is asked about
MOST_WORDS = 40  # of a value

_NORMALISED = re.compile(r"[\dX]{4}-[\dX]{2}-[\dX]{2}")
_SITE = re.compile(r"(?:https?://)?(?:www\.)?(\S+\.\S*[^\s/])", re.I)

Match = tuple[int, int, int]  # a sentence, and a span of its words


class Grounder:
    """Holds the networks that tell names, nouns and adjectives."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._parser = settings, Parser(settings)

    @cached_property
    def _recogniser(self) -> recogniser.Recogniser:
        return load_network(recogniser.Recogniser, recogniser.FILE, self._settings)

    def text(self, text: str, entity: str, date: str | None = None) -> "Text":
        return Text(text, entity, date, self._annotated)

    def _annotated(self, sentence: Sentence, names: bool) -> Sentence:
        if names:
            return replace(sentence, names=self._recogniser.recognise([sentence])[0])
        return self._parser.parse([sentence])[0]


class Text:
    """A text about one entity. Networks read only the sentences in which some value matches."""

    def __init__(
        self, text: str, entity: str, date: str | None, annotate: Callable[[Sentence, bool], Sentence]
    ) -> None:
        self._text, self._entity, self._date, self._annotate = text, set(name_words(entity)), date, annotate
        self._sentences = [replace(tokenise(text[start:end]), start=start) for start, end in sentence_spans(text)]
        self._annotated: dict[tuple[int, bool], Sentence] = {}
        self._places: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for index, sentence in enumerate(self._sentences):
            for at, word in enumerate(sentence.words):
                self._places[fold(word)].append((index, at))

    def find(self, value: str, slot: Slot) -> Span | None:
        """Of equally long matches, the first."""
        if slot.values == ("date",):
            return self._find_date(value)
        if slot.values == ("address",):
            site = _SITE.search(value)
            found = site and re.search(rf"(?:https?://)?(?:www\.)?\b{re.escape(site[1])}\b", self._text, re.I)
            return found.span() if found else None
        matches = sorted(set(self._matches(value)), key=lambda match: (match[1] - match[2], match))
        for index, first, stop in matches[:MOST_TRIED]:
            if self._is_useful((index, first, stop), slot):
                return self._sentences[index].offsets(first, stop)
        return None

    def _matches(self, value: str) -> Iterator[Match]:
        """Each run of words that the value shares with the text, unless it is only a part of the entity's name."""
        wanted = [fold(word) for word in tokenise(value).words[:MOST_WORDS]]
        for at, word in enumerate(wanted):
            for index, first in self._places.get(word, ()) if word[:1].isalnum() else ():
                words, stop = self._sentences[index].words, first + 1
                if at and first and wanted[at - 1][:1].isalnum() and fold(words[first - 1]) == wanted[at - 1]:
                    continue  # within a longer run
                while stop < len(words) and [fold(words[stop])] == wanted[at + stop - first :][:1]:
                    stop += 1
                while not words[stop - 1][0].isalnum():
                    stop -= 1
                if not self._entity.issuperset(name_words(" ".join(words[first:stop]))):
                    yield index, first, stop

    def _is_useful(self, match: Match, slot: Slot) -> bool:
        index, first, stop = match
        if slot.values == ("number",):
            return any(map(is_number, self._sentences[index].words[first:stop]))
        if slot.values == ("phrase",):
            return any(tag.startswith(("NN", "JJ")) for tag in self._sentence(index, names=False).tags[first:stop])
        types = {NAME_TYPES[value] for value in slot.values if value in NAME_TYPES} or {slot.entity}
        names = self._sentence(index, names=True).names
        return any(first <= name.first and name.stop <= stop and name.type in types for name in names)

    def _sentence(self, index: int, names: bool) -> Sentence:
        if (index, names) not in self._annotated:
            self._annotated[index, names] = self._annotate(self._sentences[index], names)
        return self._annotated[index, names]

    def _find_date(self, value: str) -> Span | None:
        """Dates match once normalised, and the longest match is the one that shares most digits."""
        given = [value] if _NORMALISED.fullmatch(value) else [date.value for date in find_dates(value, self._date)]
        wanted = min(filter(_NORMALISED.fullmatch, given), key=lambda date: date.count("X"), default="")

        def shared(date: str) -> int:
            agrees = dates_agree(date, wanted) and (date[:4].isdecimal() or date == wanted)
            return sum(a == b and a.isdigit() for a, b in zip(date, wanted)) if agrees else 0

        best = max(self._dates, key=lambda span: shared(self._dates[span]), default=None)
        return best if best and shared(self._dates[best]) else None

    @cached_property
    def _dates(self) -> dict[Span, str]:
        return {
            (sentence.start + date.start, sentence.start + date.end): date.value
            for sentence in self._sentences
            for date in find_dates(sentence.text, self._date)
        }
