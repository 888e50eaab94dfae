"""Finds a classifier by name: a built-in one, an entry point, or `module:Class`."""

from importlib.metadata import EntryPoint, entry_points

from slotfill.classification.protocol import Classifier
from slotfill.core.errors import InputError
from slotfill.core.passages import Layer

GROUP = "slotfill.classifiers"
BUILT_IN = {
    "transformer": "slotfill.classification.transformer:Transformer",
    "cnn": "slotfill.classification.cnn:Cnn",
    "logreg": "slotfill.classification.logreg:Logreg",
}


def classifier_class(name: str) -> type[Classifier]:
    target = BUILT_IN.get(name) or next((point.value for point in entry_points(group=GROUP, name=name)), name)
    if ":" not in target:
        choices = ", ".join([*BUILT_IN, *entry_points(group=GROUP).names])
        raise InputError(f"There is no classifier {name!r}. Choose from {choices}, or give module:Class.")
    try:
        kind = EntryPoint(name, target, GROUP).load()
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"The classifier {name!r} cannot be loaded: {error}.") from error
    if not hasattr(kind, "classify"):
        raise InputError(f"{name!r} is not a classifier: it has no `classify` method.")
    return kind


def needs_of(name: str) -> tuple[Layer, ...]:
    """What a classifier asks of annotation. For the built-in ones this loads no torch."""
    if name in BUILT_IN:
        return () if name == "transformer" else ("tags", "trees")
    return tuple(classifier_class(name).requires)
