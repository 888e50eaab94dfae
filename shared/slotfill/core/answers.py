"""What retrieval hands on, and how either runner puts an answer together."""

from collections.abc import Sequence
from dataclasses import dataclass

from slotfill.core.passages import Reading
from slotfill.core.records import Answer, Profile, Query, Skipped


@dataclass(frozen=True, slots=True)
class Hits:
    keys: tuple[str, ...] = ()  # document ids, best first, at most `max_docs`
    matched: int = 0  # before the cap
    filtered: int = 0  # others that would match, but for `since` and `until`

    @property
    def capped(self) -> bool:
        return self.matched > len(self.keys)


def answer_of(
    query: Query, hits: Hits, readings: Sequence[Reading], profile: Profile, skipped: Sequence[Skipped] = ()
) -> Answer:
    """`readings` may leave out the documents that do not name the entity."""
    notes = profile.notes
    if query.docid is not None and query.docid not in hits.keys[:1]:
        notes = (f"The query's document {query.docid!r} is not in the corpus.", *notes)
    return Answer(
        query,
        profile.fills,
        notes,
        matched=hits.matched,
        read=len(hits.keys) - len(skipped),
        named=sum(reading.named for reading in readings),
        capped=hits.capped,
        filtered=hits.filtered,
        skipped=tuple(skipped),
        error="No document that matched could be read." if skipped and len(skipped) >= len(hits.keys) else None,
    )
