"""Classification over the queue: one task claims several units, so that a batch spans queries."""

from collections.abc import Collection, Sequence

from slotfill.classification.stage import Classification
from slotfill.core.errors import InputError
from slotfill.core.passages import Reading
from slotfill.core.settings import Options, Settings
from slotfill.messaging.codec import decode
from slotfill.messaging.ledger import Item, Step
from slotfill.messaging.task import Models, Task

UNITS_A_CLAIM = {"cpu": 2, "cuda": 16}


class Classify(Task):
    stage = "classification"

    def __init__(self, settings: Settings, allowed: Collection[str] = ()) -> None:
        """`allowed` holds the `module:Class` names that a batch may have this worker import."""
        self._settings, self._allowed = settings, allowed
        self._models = Models(
            lambda: Classification(settings),
            lambda options: (options.classifier, any(slot.question for slot in options.schema)),
        )

    def prepare(self, options: Options) -> str:
        from slotfill.neural.hardware import choose_device  # CUDA must not be touched before the fork

        if ":" in (name := options.classifier) and name not in self._allowed:
            raise InputError(f"The classifier {name!r} is not allowed. Name it in the workers' --allow-classifiers.")
        self.capacity = UNITS_A_CLAIM[choose_device(self._settings).type]
        return self._models.load(options)

    def work(self, items: Sequence[Item], options: Options, step: Step) -> None:
        readings = self._models[options].classify([decode(item.body, Reading) for item in items], options)
        for item, reading in zip(items, readings, strict=True):
            step.file(item, reading)
        step.count("done:classification", len(items))
