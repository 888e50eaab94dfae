"""From one document's candidates to claims."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from slotfill.core.names import name_words, organisation_name, person_name
from slotfill.core.passages import Candidate, Mention, Passage, Reading, Sentence
from slotfill.core.records import Query
from slotfill.core.slots import Slot
from slotfill.validation.claims import Claim, evidence_of
from slotfill.validation.levels import one_level_each
from slotfill.validation.spans import checked
from slotfill.validation.weighing import cues_of, weighed

NEAR = 1000  # characters


def claims_of(
    reading: Reading, slots: Mapping[str, Slot], weights: Mapping[str, float], doubt: float = 0
) -> Iterator[Claim]:
    likeliest = _likeliest_slots(reading)
    for passage in reading.passages:
        for candidate in one_level_each(passage):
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
                yield _in_full(claim, reading, likeliest)


def _likeliest_slots(reading: Reading) -> dict[int, str]:
    """By where they start in the document, the slot of the candidates that are more likely than not."""
    likely = ((c, p.sentences[c.sentence]) for p in reading.passages for c in p.candidates if c.score > 0.5)
    return {s.offsets(c.first, c.stop)[0]: c.slot for c, s in sorted(likely, key=lambda pair: pair[0].score)}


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


def _in_full(claim: Claim, reading: Reading, likeliest: Mapping[int, str]) -> Claim:
    """A name in the fullest form that the document has: "Ann Roe" for "Roe"."""
    fullest = reading.fullest.get(claim.value)
    if fullest is None or name_words(fullest.value) == name_words(reading.query.name):
        return claim
    # A given name is as likely another person's if it is far from the full name, or a son's where that is a husband's.
    is_another = claim.slot.values == ("person",) and likeliest.get(fullest.start, claim.slot.name) != claim.slot.name
    is_far = abs(fullest.start - claim.evidence.start) > NEAR
    if name_words(claim.value) == name_words(fullest.value)[:1] and (is_far or is_another):
        return claim
    introduction = replace(
        claim.evidence,
        start=fullest.start,
        end=fullest.end,
        text=fullest.sentence[fullest.start - fullest.sentence_start : fullest.end - fullest.sentence_start],
        sentence=fullest.sentence,
        sentence_start=fullest.sentence_start,
    )
    if introduction.start == claim.evidence.start:
        return replace(claim, value=fullest.value, evidence=introduction)
    return replace(claim, value=fullest.value, introduction=introduction)
