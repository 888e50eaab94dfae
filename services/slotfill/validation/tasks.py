"""Validation over the queue."""

from collections.abc import Sequence

from slotfill.core.answers import Hits, answer_of
from slotfill.core.settings import Options, Settings
from slotfill.messaging.codec import decode
from slotfill.messaging.ledger import Item, Step
from slotfill.messaging.task import Task
from slotfill.validation.stage import Validation


class Validate(Task):
    stage = "validation"

    def __init__(self, settings: Settings) -> None:
        self._validation = Validation(settings)

    def work(self, items: Sequence[Item], options: Options, step: Step) -> None:
        for item in items:
            hits = decode(item.body, Hits)
            readings, skipped = step.ledger.gathered(item, hits)
            profile = self._validation.validate(item.query, readings, options)
            step.answer(item, answer_of(item.query, hits, readings, profile, skipped))
