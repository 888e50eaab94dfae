"""TAC KBP run files for 2012, 2013 and 2014. Their spans include the end."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from slotfill.core.records import Answer, Evidence, Fill
from slotfill.core.settings import Options
from slotfill.formats.quotes import plain

RUN_ID = "slotfill"
LONGEST_SPAN = 150  # characters, in 2014
MOST_SPANS = 4

Span = tuple[int, int]

_MEMBER_BODY = re.compile(
    r"""\b(?:party|democrats|republicans|union|association|society|academy|club|fc|team|band|church|league|movement
    |federation|council|committee|board|senate|congress|parliament|assembly|legislature|house\ of)\b""",
    re.I | re.X,
)
_MEMBER_OF = re.compile(r"\b(?:members?|membership|fellow|belong\w*|play\w*)\s+(?:of|in|to|for)\s+(?:the\s+)?$", re.I)


def run_lines(answers: Iterable[Answer], options: Options, year: int) -> Iterator[str]:
    """For each query in the order of their ids, and each slot that it does not ignore: its fills, or NIL."""
    columns = {2012: _columns_2012, 2013: _columns_2013, 2014: _columns_2014}[year]
    for answer in sorted(answers, key=lambda answer: answer.query.id):
        query, fills = answer.query, dict[str, list[Fill]]()
        for fill in answer.fills:
            split = year == 2012 and fill.slot == "per:employee_or_member_of"
            fills.setdefault(_slot_2012(fill) if split else fill.slot, []).append(fill)
        for slot in options.slots_of(query):
            for name in slot.tac2012 if year == 2012 and slot.tac2012 else [slot.name]:
                if name not in query.ignore:
                    for rest in [[*columns(fill), _confidence(fill)] for fill in fills.get(name, [])] or [["NIL"]]:
                        yield "\t".join([_escaped(query.id), name, RUN_ID, *rest]) + "\n"


def _slot_2012(fill: Fill) -> str:
    """A body that has members, or one that the evidence calls the person a member of, is `per:member_of`."""
    before = (plain(e.sentence[: e.start - e.sentence_start], e.markup)[-40:] for e in fill.evidence)
    member = _MEMBER_BODY.search(fill.value) or any(map(_MEMBER_OF.search, before))
    return "per:member_of" if member else "per:employee_of"


def _columns_2012(fill: Fill) -> list[str]:
    filler, proof = _in_one_document(fill)
    (start, end), (first, stop) = (filler.start, filler.end), _sentence(proof)
    first, stop = min(first, proof.mention[0]), max(stop, proof.mention[1])
    return [_escaped(filler.doc), _value(fill), *map(str, (start, end - 1, first, stop - 1))]


def _columns_2013(fill: Fill) -> list[str]:
    filler, proof = _in_one_document(fill)
    mentions = [(filler.start, filler.end), (proof.start, proof.end)]
    justification = [_sentence(proof), *([] if _within(proof.mention, _sentence(proof)) else [proof.mention])]
    spans = (",".join(map(_span, dict.fromkeys(column))) for column in (mentions, [proof.mention], justification))
    return [_escaped(filler.doc), _value(fill), *spans]


def _columns_2014(fill: Fill) -> list[str]:
    filler = _filler(fill)
    relation = dict.fromkeys(_located(e.doc, span) for e in fill.evidence[:MOST_SPANS] for span in _windows(e))
    value = (filler.start, min(filler.end, filler.start + LONGEST_SPAN))
    return [",".join(list(relation)[:MOST_SPANS]), _value(fill), _located(filler.doc, value)]


def _filler(fill: Fill) -> Evidence:
    """The strongest evidence that spells the value out. A normalised date has none, and takes the strongest."""
    value = _value(fill).casefold()
    return next((e for e in fill.evidence if plain(e.text, e.markup).casefold() == value), fill.evidence[0])


def _in_one_document(fill: Fill) -> tuple[Evidence, Evidence]:
    filler = _filler(fill)
    return filler, next(evidence for evidence in fill.evidence if evidence.doc == filler.doc)


def _sentence(evidence: Evidence) -> Span:
    return evidence.sentence_start, evidence.sentence_start + len(evidence.sentence)


def _within(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _windows(evidence: Evidence) -> list[Span]:
    """Spans short enough for 2014 that hold the value and the entity's mention, with the words round them."""
    sentence, value, mention = _sentence(evidence), (evidence.start, evidence.end), evidence.mention
    both = (min(value[0], mention[0]), max(value[1], mention[1]))
    together = _within(mention, sentence) and both[1] - both[0] <= LONGEST_SPAN
    windows = []
    for start, end in [both] if together else [value, mention]:
        first, stop = sentence if _within((start, end), sentence) else (start, end)
        margin = max(0, LONGEST_SPAN - (end - start)) // 2
        start = max(first, min(start - margin, stop - LONGEST_SPAN, start))
        windows.append((start, min(stop, start + LONGEST_SPAN)))
    return windows


def _span(span: Span) -> str:
    return f"{span[0]}-{span[1] - 1}"


def _located(doc: str, span: Span) -> str:
    return f"{_escaped(doc).replace(',', '%2C')}:{_span(span)}"


def _escaped(key: str) -> str:
    """An id with percent escapes for the characters that would end its column or its line."""
    return re.sub(r"[^\S ]|[\x00-\x1f]", lambda character: quote(character[0]), key)


def _value(fill: Fill) -> str:
    return plain(fill.value).strip()


def _confidence(fill: Fill) -> str:
    return f"{max(fill.confidence, 0.0001):.4f}"
