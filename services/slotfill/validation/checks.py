"""From one document's candidates to claims."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from slotfill.core.names import name_words, organisation_name, person_name
from slotfill.core.passages import Candidate, Mention, Passage, Reading, Sentence
from slotfill.core.places import level_of
from slotfill.core.records import Query
from slotfill.core.slots import COARSE_SLOTS, SLOTS, Slot
from slotfill.validation.claims import Claim, evidence_of
from slotfill.validation.spans import checked
from slotfill.validation.weighing import cues_of, weighed

NEAR = 1000  # characters
_LEVELS = {level: levels for levels in COARSE_SLOTS.values() for level in levels}


def claims_of(
    reading: Reading, slots: Mapping[str, Slot], weights: Mapping[str, float], doubt: float = 0
) -> Iterator[Claim]:
    for passage in reading.passages:
        for candidate in _one_level_each(passage):
            slot = slots.get(candidate.slot)
            result = slot and checked(candidate, slot, _sentence_of(candidate, passage), reading.date)
            if not (slot and result):
                continue
            span, value = result
            if _is_in_anothers_line(span, passage, reading.query):
                continue
            cues = cues_of(span, slot, passage)
            score = weighed(cues, {} if slot.question else weights, doubt)
            claim = Claim(slot, value, score, evidence_of(reading, passage, span), cues)
            if slot.values == ("alias",):
                if _is_alias(value, reading.query):
                    yield claim
            elif not {"person", "organisation"}.intersection(slot.values):
                yield claim
            elif not _is_the_entity(span, value, passage, reading.query):
                yield _in_full(claim, reading)


def _sentence_of(candidate: Candidate, passage: Passage) -> Sentence:
    """A parent may stand inside the entity's name, as in "Senate Finance Committee", and must not grow to fill it."""
    sentence = passage.sentences[candidate.sentence]
    if candidate.slot != "org:parents":
        return sentence
    others = (n for n in sentence.names if Mention(candidate.sentence, n.first, n.stop, "name") not in passage.mentions)
    return replace(sentence, names=tuple(others))


def _is_in_anothers_line(span: Candidate, passage: Passage, query: Query) -> bool:
    """In a list, what follows a name on its line is about that name: "Tom Holt, Treasurer"."""
    line = passage.sentences[span.sentence]
    if line.is_prose or any(m.sentence == span.sentence and m.kind != "possible" for m in passage.mentions):
        return False
    return any(name.first < 2 and name.stop <= span.first and name.type == query.type for name in line.names)


def _one_level_each(passage: Passage) -> Iterator[Candidate]:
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
    """As in "Paris, Texas" or "Peru, Indiana", unless it is a list."""
    following = (name for name in sentence.names if name.first == stop + 1 and sentence.words[stop] == ",")
    return any(
        level_of(sentence.clean(name.first, name.stop)) == "province"
        and "and" not in sentence.words[name.stop : name.stop + 2]
        for name in following
    )


def _is_alias(value: str, query: Query) -> bool:
    """Not the name itself, nor a mere part of it."""
    if query.type == "PER":
        alias, name = person_name(value), person_name(query.name)
        return alias != name and not alias.shortens(name)
    words, own = organisation_name(value), organisation_name(query.name)
    return words != own[: len(words)]


def _is_the_entity(span: Candidate, value: str, passage: Passage, query: Query) -> bool:
    """Its name, or a part marked as its mention. A given name alone may be a relative's: "her daughter Ines"."""
    words, own = name_words(value), name_words(query.name)
    marked = Mention(span.sentence, span.first, span.stop, "name") in passage.mentions
    is_given_name = query.type == "PER" and person_name(query.name).surname not in words
    return words == own or (marked and set(words) <= set(own) and not is_given_name)


def _in_full(claim: Claim, reading: Reading) -> Claim:
    """A name in the fullest form that the document has: "Ann Roe" for "Roe"."""
    fullest = reading.fullest.get(claim.value)
    if fullest is None or name_words(fullest.value) == name_words(reading.query.name):
        return claim
    if name_words(claim.value) == name_words(fullest.value)[:1] and abs(fullest.start - claim.evidence.start) > NEAR:
        return claim  # far from the full name, a given name is as likely another person's
    introduction = replace(
        claim.evidence,
        start=fullest.start,
        end=fullest.end,
        text=fullest.sentence[fullest.start - fullest.sentence_start : fullest.end - fullest.sentence_start],
        sentence=fullest.sentence,
        sentence_start=fullest.sentence_start,
    )
    return replace(claim, value=fullest.value, introduction=introduction)
