"""The command line and the Python API. Each name loads at its first use, so that `slotfill --help` stays quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from slotfill.client.api import SlotFiller as SlotFiller
    from slotfill.client.api import as_queries as as_queries
    from slotfill.client.api import fill as fill
    from slotfill.client.archive import build_index as build_index
    from slotfill.client.cluster import Batch as Batch
    from slotfill.client.cluster import Cluster as Cluster
    from slotfill.client.cluster import Unfinished as Unfinished
    from slotfill.client.options import make_options as make_options
    from slotfill.core.errors import SlotfillError as SlotfillError
    from slotfill.core.records import Answer as Answer
    from slotfill.core.records import Document as Document
    from slotfill.core.records import Query as Query
    from slotfill.core.settings import Settings as Settings
    from slotfill.formats.results import rows as rows
    from slotfill.formats.results import write_results as write_results

_EXPORTS = {
    "client.api": ("SlotFiller", "as_queries", "fill"),
    "client.archive": ("build_index",),
    "client.cluster": ("Batch", "Cluster", "Unfinished"),
    "client.options": ("make_options",),
    "core.errors": ("SlotfillError",),
    "core.records": ("Answer", "Document", "Query"),
    "core.settings": ("Settings",),
    "formats.results": ("rows", "write_results"),
}


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"slotfill.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [name for names in _EXPORTS.values() for name in names]
