"""Annotation over the queue."""

from collections.abc import Sequence
from dataclasses import replace

from slotfill.annotation.stage import Annotation
from slotfill.core.records import Document
from slotfill.core.settings import Options, Settings
from slotfill.messaging.codec import decode, encode
from slotfill.messaging.ledger import Item, Step
from slotfill.messaging.task import Models, Task


class Annotate(Task):
    stage = "annotation"

    def __init__(self, settings: Settings) -> None:
        self._models = Models(lambda: Annotation(settings), lambda options: (options.annotator, bool(options.needs)))

    def prepare(self, options: Options) -> str:
        return self._models.load(options)

    def work(self, items: Sequence[Item], options: Options, step: Step) -> None:
        readings = self._models[options].annotate(
            [(item.query, decode(item.body, Document)) for item in items], options
        )
        step.put("classification", [replace(item, body=encode(reading)) for item, reading in zip(items, readings)])
        step.count("done:annotation", len(items))
