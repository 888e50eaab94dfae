"""The validation stage: a query's classified readings in, its profile out."""

from collections import defaultdict
from collections.abc import Sequence

from slotfill.core.passages import Reading
from slotfill.core.records import Profile, Query
from slotfill.core.settings import MIN_CONFIDENCE, Options, Settings
from slotfill.core.slots import SLOTS
from slotfill.validation.checks import claims_of
from slotfill.validation.choice import chosen, default_threshold
from slotfill.validation.merging import merged
from slotfill.validation.namesakes import sort_out
from slotfill.validation.paper import paper_fills
from slotfill.validation.weighing import load_weighing, passing_doubts


class Validation:
    def __init__(self, settings: Settings) -> None:
        self._weights = load_weighing(settings)

    def validate(self, query: Query, readings: Sequence[Reading], options: Options) -> Profile:
        least = options.min_confidence
        wanted = {slot.name: slot for slot in options.slots_of(query)}
        readings = sorted((reading for reading in readings if reading.named), key=lambda reading: reading.doc)
        if options.preset == "paper":
            return Profile(tuple(paper_fills(readings, wanted, MIN_CONFIDENCE if least is None else least)))
        # Slots that were not asked for still tell namesakes apart, and a child from a parent.
        slots = SLOTS | wanted
        weights = self._weights.get(options.classifier, {})
        doubts = passing_doubts(readings)
        claims = {reading.doc: list(claims_of(reading, slots, weights, doubts[reading.doc])) for reading in readings}
        documents, notes = sort_out(query, readings, claims)
        words = sum(reading.words for reading in readings if reading.doc in documents)
        by_slot = defaultdict(list)
        for claim in (claim for doc in sorted(documents) for claim in claims[doc]):
            by_slot[claim.slot.name].append(claim)
        values = {slot: merged(slot, by_slot[name]) for name, slot in slots.items() if name in by_slot}
        fills = chosen(values, default_threshold(words) if least is None else least)
        return Profile(tuple(fill for fill in fills if fill.slot in wanted), tuple(notes))
