"""Checks what a user asks for and turns it into `Options`."""

import datetime
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypedDict, Unpack, get_args

from slotfill.core.errors import InputError
from slotfill.core.settings import Options, Preset
from slotfill.core.slots import SLOTS, Slot, known_slot

DEFAULTS = Options()


class Choices(TypedDict, total=False):
    """The options of `slotfill run`, as keywords. None means the default."""

    slots: str | Iterable[str] | None
    schema: str | PathLike[str] | Iterable[Slot] | None
    annotator: str | None
    classifier: str | None
    preset: Preset | None
    min_confidence: float | None
    max_docs: int | None
    since: str | datetime.date | None
    until: str | datetime.date | None


def make_options(**choices: Unpack[Choices]) -> Options:
    from slotfill.classification.registry import needs_of

    if unknown := choices.keys() - Choices.__optional_keys__:
        raise InputError(f"There is no option {min(unknown)!r}. Choose from {', '.join(Choices.__annotations__)}.")
    preset = choices.get("preset") or DEFAULTS.preset
    if preset not in get_args(Preset):
        raise InputError(f"There is no preset {preset!r}. Choose from {', '.join(get_args(Preset))}.")
    classifier = choices.get("classifier") or ("cnn" if preset == "paper" else DEFAULTS.classifier)
    schema = _schema(choices.get("schema") or ())
    confidence, max_docs = choices.get("min_confidence"), choices.get("max_docs")
    if confidence is not None and not 0 <= confidence <= 1:
        raise InputError(f"The least confidence must lie between 0 and 1, not {confidence:g}.")
    if max_docs is not None and max_docs < 1:
        raise InputError(f"The number of documents to read must be at least 1, not {max_docs}.")
    since, until = iso_day(choices.get("since")), iso_day(choices.get("until"))
    if since and until and since > until:
        raise InputError(f"No date is both since {since} and until {until}.")
    return Options(
        slots=_slots(choices.get("slots") or (), schema),
        schema=schema,
        annotator=choices.get("annotator") or DEFAULTS.annotator,
        classifier=classifier,
        needs=needs_of(classifier),
        preset=preset,
        min_confidence=confidence,
        max_docs=max_docs or DEFAULTS.max_docs,
        since=since,
        until=until,
    )


def _schema(schema: str | PathLike[str] | Iterable[Slot]) -> tuple[Slot, ...]:
    if isinstance(schema, str | PathLike):
        from slotfill.formats.schema import read_schema

        return read_schema(Path(schema))
    return tuple(schema)


def _slots(names: str | Iterable[str], schema: tuple[Slot, ...]) -> tuple[str, ...]:
    known = [*SLOTS, *(slot.name for slot in schema)]
    listed = names.replace(",", " ").split() if isinstance(names, str) else names
    return tuple(dict.fromkeys(known_slot(name, known) for name in listed))


def iso_day(day: str | datetime.date | None) -> str | None:
    if day is None:
        return None
    try:
        return datetime.datetime.fromisoformat(str(day).strip()).date().isoformat()
    except ValueError:
        raise InputError(f"{day!r} is not a date. Write it as YYYY-MM-DD.") from None
