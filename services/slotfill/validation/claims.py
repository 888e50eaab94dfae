"""A claim is one candidate that has passed the checks: a value for a slot, with its evidence."""

from dataclasses import dataclass, field

from slotfill.core.passages import Candidate, Passage, Reading
from slotfill.core.records import Evidence
from slotfill.core.slots import Slot


@dataclass(frozen=True, slots=True)
class Claim:
    slot: Slot
    value: str
    score: float
    evidence: Evidence
    cues: dict[str, float] = field(default_factory=dict)  # what the score was weighed by
    introduction: Evidence | None = None  # where the document gives in full a name that the evidence shortens


def evidence_of(reading: Reading, passage: Passage, span: Candidate) -> Evidence:
    sentence = passage.sentences[span.sentence]
    start, end = sentence.offsets(span.first, span.stop)
    nearest = min(
        passage.mentions,
        key=lambda m: (m.kind == "possible", abs(m.sentence - span.sentence), abs(m.first - span.first)),
    )
    mention = passage.sentences[nearest.sentence].offsets(nearest.first, nearest.stop)
    text = sentence.quote(span.first, span.stop)
    return Evidence(reading.doc, reading.date, start, end, text, sentence.text, sentence.start, mention, reading.markup)
