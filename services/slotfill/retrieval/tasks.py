"""Retrieval over the queue: searches, and fetches one unit's worth of documents at a time."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

from slotfill.core.settings import Options
from slotfill.messaging.codec import encode
from slotfill.messaging.ledger import Item, Step
from slotfill.messaging.task import Task
from slotfill.retrieval.stage import Retrieval

UNIT_DOCUMENTS = 64
UNIT_BYTES = 64_000  # about a second of work, which is how long a small batch waits at a stage


class Retrieve(Task):
    stage = "retrieval"

    def __init__(self, index: Path) -> None:
        self._retrieval = Retrieval(index)

    def prepare(self, options: Options) -> str:
        self._retrieval.count()
        return ""

    def work(self, items: Sequence[Item], options: Options, step: Step) -> None:
        """What does not fit in the unit goes back to the backlog, so a common name does not flood Redis."""
        rest, size = deque(items), 0
        fetched: list[Item] = []
        while rest and len(fetched) < UNIT_DOCUMENTS and size < UNIT_BYTES:
            item = rest.popleft()
            if item.doc is None:
                hits = self._retrieval.search(item.query, options)
                step.searched(item, hits)
                rest.extendleft(Item(item.number, item.query, doc) for doc in reversed(hits.keys))
            elif documents := self._retrieval.fetch([item.doc]):
                fetched.append(Item(item.number, item.query, item.doc, encode(documents[0])))
                size += len(fetched[-1].body)
            else:
                step.set_aside(item, "it has left the index")
        if fetched:
            step.put("annotation", fetched)
        step.postpone(list(rest))
