"""What each stage's `tasks.py` provides to its worker."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import ClassVar, Generic, Protocol, TypeVar

from cachetools import LRUCache

from slotfill.core.settings import Options
from slotfill.messaging.ledger import Item, Step
from slotfill.messaging.store import MOST_ACTIVE, Stage


class Task:
    stage: ClassVar[Stage]
    capacity = 1  # the most units to claim at once

    def prepare(self, options: Options) -> str:
        """Loads what a batch needs, and names the model that would answer it."""
        return ""

    def work(self, items: Sequence[Item], options: Options, step: Step) -> None:
        raise NotImplementedError


class Versioned(Protocol):
    def warm_up(self, options: Options) -> None: ...

    def version(self, options: Options) -> str: ...


Model = TypeVar("Model", bound=Versioned)


class Models(Generic[Model]):
    """A stage object for each set of models, with its version as loaded: the files may be replaced later."""

    def __init__(self, make: Callable[[], Model], key: Callable[[Options], Hashable]) -> None:
        self._make, self._key = make, key
        self._loaded: dict[Hashable, tuple[Model, str]] = {}
        self._tried: LRUCache[Options, None] = LRUCache(MOST_ACTIVE)

    def load(self, options: Options) -> str:
        if (key := self._key(options)) not in self._loaded:
            stage = self._make()
            stage.warm_up(replace(options, slots=()))
            self._loaded[key] = stage, stage.version(options)
        elif options not in self._tried:  # so that a fault in the options is not put down to a document
            self[options].warm_up(replace(options, slots=()))
        self._tried[options] = None
        return self._loaded[key][1]

    def __getitem__(self, options: Options) -> Model:
        return self._loaded[self._key(options)][0]
