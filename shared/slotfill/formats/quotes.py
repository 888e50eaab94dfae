"""Evidence as a reader should see it."""

import html
import re
from itertools import pairwise

from slotfill.core.records import Answer, Evidence

TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_REMARK = re.compile(r"\w\s+\(|\w\s+\S+, ")  # "Norvik (Norway)" or "Ines Varga, CEO", but not "Varga, Ines"
# White space, and the control characters that could steer a terminal or turn a line round.
_BLANK = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def plain(text: str, markup: bool = False) -> str:
    """On one line, and without SGML's tags and entities. Spaces at either end stay."""
    return _BLANK.sub(" ", html.unescape(TAG.sub("", text)) if markup else text)


def marked(evidence: Evidence) -> list[tuple[str, str]]:
    """The sentence in pieces, each with its role: "value", "entity" or none."""
    size, origin = len(evidence.sentence), evidence.sentence_start
    spans = {
        role: (min(max(start - origin, 0), size), min(max(end - origin, 0), size))
        for role, (start, end) in {"value": (evidence.start, evidence.end), "entity": evidence.mention}.items()
    }
    return [
        (
            plain(evidence.sentence[start:end], evidence.markup),
            next((role for role, (first, stop) in spans.items() if first <= start < stop), ""),
        )
        for start, end in pairwise(sorted({0, size, *spans["value"], *spans["entity"]}))
    ]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def cautions(answer: Answer) -> list[str]:
    """All that a reader should know before trusting an answer."""
    notes = [f"Failed: {answer.error}"] if answer.error else []
    if answer.status == "not found":
        partly = answer.capped or answer.filtered
        notes.append("None of the documents read has this name." if partly else "No document has this name.")
        if _REMARK.search(answer.query.name):
            notes.append("Words in brackets or after a comma count as part of the name. Try it without them.")
    if answer.filtered:
        notes.append(f"Left out {counted(answer.filtered, 'document')} as undated or outside --since and --until.")
    if answer.capped:
        notes.append(f"{answer.matched:,} documents matched, and only the best {answer.read:,} were read (--max-docs).")
    notes += answer.notes
    notes += [f"Skipped {skipped.source}: {skipped.reason}" for skipped in answer.skipped[:5]]
    if len(answer.skipped) > 5:
        notes.append(f"Skipped {len(answer.skipped) - 5:,} more.")
    return [plain(note) for note in notes]
