import pytest

from slotfill.core.records import Evidence, Fill


@pytest.fixture(scope="session")
def fill_of():
    """Makes a fill of the words `quoted` in a sentence that opens its document and names `entity`."""

    def fill_of(slot, sentence, quoted, *, entity="Ines Varga", value=None, doc="d1", confidence=0.9, rivals=()):
        start, named = sentence.rindex(quoted), sentence.index(entity)
        mention = (named, named + len(entity))
        evidence = Evidence(doc, "2019-11-18", start, start + len(quoted), quoted, sentence, 0, mention)
        return Fill(slot, value or quoted, confidence, (evidence,), rivals)

    return fill_of
