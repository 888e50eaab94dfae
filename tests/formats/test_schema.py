import pytest

from slotfill.core.errors import InputError
from slotfill.core.slots import Slot
from slotfill.formats.schema import read_schema


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "slots.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
        return read_schema(tmp_path / "slots.yaml")

    return read


def test_slots_with_and_without_questions(read):
    assert read("""slots:
      per:awards: {question: "What prize did {name} win?", many: true}
      ORG:Auditor:
        Question: Who audits {Name}?
        type: Organization
      per:reason: Why did {name} resign?
      per:ships: {many: yes}
      per:pet:
      per:spouse: {question: "Who is {name} married to?"}
    """) == (
        Slot("per:awards", True, question="What prize did {name} win?"),
        Slot("org:auditor", False, ("organisation",), question="Who audits {name}?"),
        Slot("per:reason", False, question="Why did {name} resign?"),
        Slot("per:ships", True),
        Slot("per:pet", False),
        Slot("per:spouse", True, ("person",), "per:spouse", question="Who is {name} married to?"),
    )


@pytest.mark.parametrize(
    "slots, message",
    [
        ("", "slots.yaml: has no slots"),
        ("awards: {}", "line 2: names a slot 'awards'; write 'per:' or 'org:'"),
        ("per:a: {question: Who won}", "line 2: the question of per:a must have {name}"),
        ("per:a: {question: }", "must have {name}"),
        ("per:a: Who is {name.__class__} to {name}?", "and no other braces"),
        ("per:a: {question: Who is {name}?}", "line 2: is not valid YAML"),
        ("per:a: {qestion: x}", "line 2: gives per:a a 'qestion'"),
        ("per:a: {type: colour}", "the type 'colour'; write person, organisation, place, date or number"),
        ("per:a: {many: some}", "write true or false"),
        ("per:a:\n  per:A:", "line 3: gives 'per:a' a second time"),
        ("- per:a", "line 2: should hold 'key: value' pairs"),
        ("[" * 5000, "slots.yaml"),
    ],
    ids=range(12),
)
def test_a_fault_is_named_with_its_line(read, slots, message):
    with pytest.raises(InputError, match=message):
        read(f"slots:\n  {slots}")
