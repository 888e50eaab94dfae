"""Scores a run as NIST's scorers of 2012, 2013 and 2014 do, quirks included."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import count

from slotfill.core.errors import InputError
from slotfill.core.slots import SLOTS
from slotfill.training.scoring.assessments import Key, Pair, Response, Run
from slotfill.training.scoring.counts import Counts

log = logging.getLogger(__name__)

_WORST_FIRST = "WXIRC"


@dataclass(frozen=True, slots=True)
class Matching:
    """What a response may differ in from the line of the key that judges it."""

    anydoc: bool = False
    ignoreoffsets: bool = False
    nocase: bool = False

    def of(self, response: Response, year: int) -> Hashable:
        filler = (response.filler or "").lower() if self.nocase else response.filler
        if self.anydoc:
            return filler
        if year < 2014:
            return filler, response.provenance[:1] if self.ignoreoffsets else response.provenance
        columns = [column.split(",") for column in response.provenance]
        if self.ignoreoffsets:
            return filler, *(frozenset(span.rpartition(":")[0].strip() for span in spans) for spans in columns)
        return filler, *(tuple(sorted(map(str.strip, spans))) for spans in columns)


@dataclass(slots=True)
class RunScore:
    year: int
    slots: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    novel: Counts = Counts()  # NIST's diagnostic score: without the fills that the reference KB already has
    unjudged: int = 0  # responses that match no line of the key, and so count as wrong

    @property
    def total(self) -> Counts:
        return sum(self.slots.values(), Counts())


@dataclass(slots=True)
class _Answers:
    """What the key says of one query's slot."""

    judgments: dict[Hashable, str] = field(default_factory=dict)
    classes: dict[Hashable, int] = field(default_factory=dict)
    merged: dict[Hashable, set[int]] = field(default_factory=dict)  # the classes of a match with several lines
    right: dict[str, set[int]] = field(default_factory=dict)  # classes judged C and R; a letter stays once used

    def store(self, match: Hashable, judgment: str, group: int) -> None:
        self.judgments[match], self.classes[match] = judgment, group
        if judgment in "CR":
            self.right.setdefault(judgment, set()).add(group)

    def merge(self, match: Hashable, judgment: str, group: int) -> None:
        old, stored = self.judgments[match], self.classes[match]
        self.merged.setdefault(match, {stored}).add(group)
        if _WORST_FIRST.index(judgment) > _WORST_FIRST.index(old):
            if old == "R":
                self.right["R"].discard(stored)
            self.store(match, judgment, stored)

    def settle(self) -> None:
        """Each match's classes become their smallest. Other matches keep theirs: the merge is not transitive."""
        for match, groups in self.merged.items():
            self.classes[match] = min(groups)
            for classes in self.right.values():
                if not classes.isdisjoint(groups):
                    classes -= groups
                    classes.add(min(groups))

    def size(self, judgment: str, many: bool) -> int:
        return len(self.right.get(judgment, ())) if many else int(judgment in self.right)


def score_run(run: Run, key: Key, matching: Matching, pairs: Iterable[Pair] | None = None) -> RunScore:
    """Counts the given pairs of query and slot, or else those that the run has a line for."""
    if run.year not in (None, key.year) and not matching.anydoc:
        raise InputError(
            f"{run.path} is a {run.year} run and {key.path} a {key.year} key, so their provenance cannot be compared. "
            f"Write the run with --format tac{key.year}, or score with --anydoc."
        )
    answers, lines, score = _answers(key, matching), defaultdict(list), RunScore(key.year)
    for response in run.responses:
        lines[response.pair].append(response)
    many = {name: slot.many for slot in SLOTS.values() for name in (slot.name, *slot.tac2012 * (key.year == 2012))}
    counted = dict.fromkeys(lines if pairs is None else pairs)
    if unknown := sorted({slot for _, slot in counted} - many.keys()):
        log.warning("TAC %d has no slot %s.", key.year, ", ".join(unknown[:5]))
    if counted and {query for query, _ in counted}.isdisjoint(query for query, _ in answers):
        log.warning("%s has none of the run's query ids.", key.path)
    for pair in counted:
        slot, own = pair[1], lines[pair]
        if slot not in many and (key.year == 2012 or answers[pair].right):
            continue
        if not many.get(slot, True) and len(own) > 1:
            if key.year > 2012:
                raise InputError(
                    f"{run.path}, line {own[1].line}: a second line for {':'.join(pair)}, which takes one."
                )
            own = own[:1]
        matches = [matching.of(response, key.year) for response in own if response.filler is not None]
        _count(score, slot, many.get(slot, True), matches, answers[pair])
    return score


def _answers(key: Key, matching: Matching) -> dict[Pair, _Answers]:
    answers: dict[Pair, _Answers] = defaultdict(_Answers)
    fresh = count(1 + max((assessment.group for assessment in key.assessments), default=0))
    for assessment in key.assessments:
        own, match = answers[assessment.response.pair], matching.of(assessment.response, key.year)
        judgment, group = assessment.judgment, assessment.group or next(fresh)
        if match not in own.judgments:
            own.store(match, judgment, group)
        elif key.year > 2012:
            own.merge(match, judgment, group)
        elif matching.anydoc:
            if judgment == "C":
                own.store(match, judgment, group)
        elif judgment != own.judgments[match] or (judgment == "C" and group != own.classes[match]):
            raise InputError(
                f"{key.path}, line {assessment.response.line}: an earlier line judges this fill otherwise."
            )
    for own in answers.values():
        own.settle()
    return answers


def _count(score: RunScore, slot: str, many: bool, matches: list[Hashable], answers: _Answers) -> None:
    accepted = ("C",) if score.year == 2012 else ("C", "R")
    firsts: dict[int, str] = {}  # for each class, the judgment of the first response in it
    for match in matches:
        if answers.judgments.get(match) in accepted:
            firsts.setdefault(answers.classes[match], answers.judgments[match])
    wanted = sum(answers.size(judgment, many) for judgment in accepted)
    known = list(firsts.values()).count("R")
    score.slots[slot] += Counts(
        len(firsts), len(matches), min(wanted, 1) if score.year == 2014 and not many else wanted
    )
    score.novel += Counts(len(firsts) - known, len(matches) - known, answers.size("C", many))
    score.unjudged += sum(match not in answers.judgments for match in matches)
