"""Turns a candidate's score into the chance that it is right, by cues that the classifier cannot see or misjudges."""

import math
from collections.abc import Mapping, Sequence

from slotfill.core.cue_weights import read_cue_weights
from slotfill.core.odds import log_odds, probability
from slotfill.core.passages import Candidate, Passage, Reading
from slotfill.core.settings import Settings
from slotfill.core.slots import NAME_TYPES, Slot

FILE = "weighing.json"
Cues = dict[str, float]
PASSING_DOUBT = 0.45  # each time that the passing text grows by a factor of e
MOST_DOUBT = 2.0
USUAL_WORDS = 300  # the most that one document counts for
_KINDS = ("name", "pronoun", "description", "possible")


def cues_of(span: Candidate, slot: Slot, passage: Passage) -> Cues:
    """`span` is the candidate with its mended boundaries."""
    kinds = {mention.kind for mention in passage.mentions if mention.sentence == span.sentence}
    near = [
        other
        for other in passage.candidates
        if other.sentence == span.sentence and other.first <= span.stop and span.first <= other.stop
    ]
    touching = (o.score for o in near if o.slot == span.slot and (o.stop == span.first or o.first == span.stop))
    cues = {
        "odds": log_odds(span.score),
        slot.name: 1,
        f"mention: {next((kind for kind in _KINDS if kind in kinds), None)}": 1,
        "fragment": max(touching, default=0),
    }
    if slot.values == ("phrase",):
        cues[f"phrase of {min(4, span.stop - span.first)}"] = 1
    elif slot.values[0] in NAME_TYPES:
        rivals = (other.score for other in near if other.slot != span.slot and other.first == span.first)
        cues[f"{NAME_TYPES[slot.values[0]]} rival"] = max(rivals, default=0)
        cues[f"{NAME_TYPES[slot.values[0]]} {_fit(span, slot, passage)}"] = 1
    return cues


def _fit(span: Candidate, slot: Slot, passage: Passage) -> str:
    """How the span sits among the names that annotation found."""
    names = [n for n in passage.sentences[span.sentence].names if n.first < span.stop and span.first < n.stop]
    if len(names) != 1:
        return "over several names" if names else "over no name"
    right = names[0].type in {NAME_TYPES.get(value) for value in slot.values}
    whole = (names[0].first, names[0].stop) == (span.first, span.stop)
    inside = names[0].first <= span.first and span.stop <= names[0].stop
    return f"{'on' if whole else 'inside' if inside else 'round'} a name of {'its' if right else 'another'} type"


def weighed(cues: Cues, weights: Mapping[str, float], doubt: float) -> float:
    """The weights are corrections: with none, the score stands."""
    return probability(cues["odds"] - doubt + sum(weights.get(cue, 0) * value for cue, value in cues.items()))


def passing_doubts(readings: Sequence[Reading]) -> dict[str, float]:
    """The log odds that each document's candidates lose: each that names the entity in passing is a chance to err."""
    passing = {reading.doc: min(reading.words, USUAL_WORDS) for reading in readings if not reading.is_topic}
    doubt = min(MOST_DOUBT, PASSING_DOUBT * math.log(max(1, sum(passing.values()) / USUAL_WORDS)))
    return {reading.doc: doubt * (reading.doc in passing) for reading in readings}


def load_weighing(settings: Settings) -> dict[str, dict[str, float]]:
    """The weights for each classifier that has some."""
    return read_cue_weights(settings.model_file(FILE))
