"""A user's own slots, from a YAML file."""

import re
from pathlib import Path
from typing import Any

from slotfill.core.slots import SLOTS, Slot, ValueType
from slotfill.formats import limits
from slotfill.formats.sources import Unreadable, required_file, tidy

_VALUE_TYPES: dict[str, ValueType] = {
    "person": "person",
    "per": "person",
    "organisation": "organisation",
    "organization": "organisation",
    "org": "organisation",
    "company": "organisation",
    "place": "place",
    "location": "place",
    "date": "date",
    "number": "number",
}
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_NAME = re.compile(r"(per|org):\w[\w-]{0,99}")
_PLACEHOLDER = re.compile(r"\{\s*name\s*\}", re.I)


def read_schema(path: Path) -> tuple[Slot, ...]:
    """A slot with a question is put to the question-answering model; one without is the classifier's."""
    import yaml

    with required_file(Path(path)) as source:
        try:
            # Nodes, not values: they know their lines, and keep a key that is given twice.
            root = yaml.compose(source.text(limits.SCHEMA_BYTES), yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            reason = f"is not valid YAML ({error.problem}); indent with spaces and put questions in quotes"
            raise Unreadable(reason, f"line {line}") from None
        listed = _mapping(root).get("slots") if root else None
        slots = tuple(_slot(name, node) for name, node in _mapping(listed).items()) if listed else ()
        if not slots:
            raise Unreadable("has no slots; list them under 'slots:'")
        return slots


def _fault(reason: str, node: Any) -> Unreadable:
    return Unreadable(reason, f"line {node.start_mark.line + 1}")


def _scalar(node: Any) -> str:
    if node.id != "scalar":
        raise _fault("has a list or mapping where a single value belongs; is a question in quotes?", node)
    return "" if node.tag.endswith(":null") else tidy(node.value)


def _mapping(node: Any) -> dict[str, Any]:
    if node.tag.endswith(":null"):
        return {}
    if node.id != "mapping":
        raise _fault("should hold 'key: value' pairs, such as per:awards: {question: \"What did {name} win?\"}", node)
    found = {}
    for key, value in node.value:
        name = _scalar(key).lower()
        if name in found:
            raise _fault(f"gives {name!r} a second time", key)
        found[name] = value
    return found


def _slot(name: str, node: Any) -> Slot:
    if not _NAME.fullmatch(name):
        raise _fault(f"names a slot {name[:100]!r}; write 'per:' or 'org:' and then one word, as in per:awards", node)
    if node.id == "scalar":
        fields = {"question": _scalar(node)} if _scalar(node) else {}
    else:
        fields = {key: _scalar(value) for key, value in _mapping(node).items()}
    if unknown := sorted(set(fields) - {"question", "many", "type"}):
        raise _fault(f"gives {name} a {unknown[0]!r}; a slot takes 'question', 'many' and 'type'", node)
    question = _PLACEHOLDER.sub("{name}", fields.get("question", ""))
    many, kind = fields.get("many", "").lower(), fields.get("type", "").lower()
    if "question" in fields and ("{name}" not in question or re.search("[{}]", question.replace("{name}", ""))):
        raise _fault(f"the question of {name} must have {{name}} for the entity, and no other braces", node)
    if len(question) > limits.NAME_CHARACTERS:
        raise _fault(f"the question of {name} is longer than the limit of {limits.NAME_CHARACTERS} characters", node)
    if many and many not in _FLAGS:
        raise _fault(f"gives {name} 'many: {many}'; write true or false", node)
    if kind and kind not in _VALUE_TYPES:
        raise _fault(f"gives {name} the type {kind!r}; write person, organisation, place, date or number", node)
    base = SLOTS.get(name, Slot(name, many=False))  # one of the 41, asked as a question, keeps what is not given
    values = (_VALUE_TYPES[kind],) if kind else base.values
    return Slot(name, _FLAGS.get(many, base.many), values, base.inverse, base.tac2012, question or None)
