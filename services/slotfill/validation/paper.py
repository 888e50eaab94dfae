"""The paper's own validation, for `--preset paper`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from slotfill.core.dates import find_dates
from slotfill.core.names import is_acronym, name_words
from slotfill.core.passages import Reading, Sentence
from slotfill.core.records import Fill
from slotfill.core.slots import NAME_TYPES, Slot
from slotfill.validation.claims import Claim, evidence_of

MOST_VALUES = 4


def paper_fills(readings: Sequence[Reading], slots: Mapping[str, Slot], least: float) -> list[Fill]:
    kept: dict[str, list[Fill]] = {name: [] for name in slots}
    claims = (claim for reading in readings for claim in _claims(reading, slots))
    for claim in sorted(claims, key=lambda claim: (-round(claim.score, 3), claim.evidence.doc, claim.evidence.start)):
        fills = kept[claim.slot.name]
        if claim.score < least or len(fills) == (MOST_VALUES if claim.slot.many else 1):
            continue
        if claim.slot.values == ("alias",):
            name = readings[0].query.name
            is_new = _is_short_for(claim.value, name) and _plain(claim.value) not in map(
                _plain, [name, *(f.value for f in fills)]
            )
        else:
            is_new = not any(
                _is_short_for(claim.value, fill.value) or _is_short_for(fill.value, claim.value) for fill in fills
            )
        if is_new:
            fills.append(Fill(claim.slot.name, claim.value, round(claim.score, 3), (claim.evidence,)))
    return [fill for fills in kept.values() for fill in fills]


def _plain(text: str) -> str:
    return "".join(name_words(text))


def _is_short_for(short: str, long: str) -> bool:
    return _plain(short) in _plain(long) or is_acronym(short, long)


def _claims(reading: Reading, slots: Mapping[str, Slot]) -> Iterator[Claim]:
    """Each candidate takes the boundaries of the valid span that it overlaps, and keeps its score."""
    for passage in reading.passages:
        for candidate in (candidate for candidate in passage.candidates if candidate.slot in slots):
            slot, sentence = slots[candidate.slot], passage.sentences[candidate.sentence]
            for first, stop in _valid_spans(slot, sentence):
                if first < candidate.stop and candidate.first < stop:
                    value = sentence.clean(first, stop)
                    dates = find_dates(value, reading.date) if slot.values == ("date",) else []
                    evidence = evidence_of(reading, passage, replace(candidate, first=first, stop=stop))
                    yield Claim(slot, dates[0].value if dates else value, candidate.score, evidence)
                    break


def _valid_spans(slot: Slot, sentence: Sentence) -> list[tuple[int, int]]:
    tags = sentence.tags
    types = {slot.entity} if slot.values == ("alias",) else {NAME_TYPES[v] for v in slot.values if v in NAME_TYPES}
    if types:
        return [(name.first, name.stop) for name in sentence.names if name.type in types]
    if slot.values == ("number",):
        return _runs(tags, lambda index: tags[index] == "CD")
    if slot.values == ("date",):
        # The comma of "March 4, 1961" stays inside the run.
        runs = _runs(tags, lambda i: tags[i].startswith(("NN", "CD")) or tags[i - 1 : i + 2] == ("CD", ",", "CD"))
        return [(first, stop) for first, stop in runs if "CD" in tags[first:stop]]
    return _runs(tags, lambda index: tags[index].startswith(("NN", "JJ")))


def _runs(tags: Sequence[str], holds: Callable[[int], bool]) -> list[tuple[int, int]]:
    runs = (list(run) for inside, run in groupby(range(len(tags)), holds) if inside)
    return [(run[0], run[-1] + 1) for run in runs]
