"""Places: city, province or country, and levels that belong together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from slotfill.core.names import name_words
from slotfill.core.passages import Candidate, Passage, Sentence
from slotfill.core.places import level_of
from slotfill.core.records import Fill
from slotfill.core.slots import COARSE_SLOTS, SLOTS

_LEVELS = {level: levels for levels in COARSE_SLOTS.values() for level in levels}


def one_level_each(passage: Passage) -> Iterator[Candidate]:
    """A place is a city, a province or a country: the gazetteer says which if it can, else the best score does."""
    places = defaultdict(list)
    for candidate in passage.candidates:
        if candidate.slot in _LEVELS:
            places[_LEVELS[candidate.slot], candidate.sentence, candidate.first, candidate.stop].append(candidate)
        else:
            yield candidate
    for (levels, sentence, first, stop), rivals in places.items():
        best = max(rivals, key=lambda rival: rival.score)
        name = passage.sentences[sentence].clean(first, stop)
        if name_words(name)[-1:] == ("county",):
            continue
        level = "city" if _province_follows(passage.sentences[sentence], stop) else level_of(name)
        slot = next((slot for slot in levels if SLOTS[slot].values == (level,)), best.slot)
        rest = sum(rival.score for rival in rivals) - best.score
        yield replace(best, slot=slot, score=best.score + (1 - best.score) * min(1, rest))


def _province_follows(sentence: Sentence, stop: int) -> bool:
    """As in "Peru, Indiana" or "Lebanon, PA", unless a third place makes it a list."""
    places = {name.first: name.stop for name in sentence.names if name.type == "LOC"}
    if sentence.words[stop : stop + 1] != (",",) or stop + 1 not in places:
        return False
    end = places[stop + 1]
    name = sentence.clean(stop + 1, end)
    level = level_of(name) or ("province" if name == "New York" or (len(name) == 2 and name.isupper()) else None)
    third = next((first for first in (end + 1, end + 2) if first in places), None)
    is_list = third and {",", "and", "or"}.issuperset(sentence.words[end:third])
    is_address = (
        third and sentence.words[end:third] == (",",) and level_of(sentence.clean(third, places[third])) == "country"
    )
    return level == "province" and bool(is_address or not is_list)


def is_of_a_rival_city(fill: Fill, cities: Mapping[str, Fill]) -> bool:
    """Whether a province or country is only named with a city that lost: Texas, after a move from Houston to Bergen."""
    city = next((cities[level] for level in _LEVELS.get(fill.slot, ()) if level in cities), None)
    return city is not None and _sentences(fill) <= _sentences(*city.rivals) - _sentences(city)


def _sentences(*fills: Fill) -> set[tuple[str, int]]:
    return {(evidence.doc, evidence.sentence_start) for fill in fills for evidence in fill.evidence}
