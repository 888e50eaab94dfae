"""Scores a model against labelled records, by token and by fill, on the slots that each record covers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from tqdm import tqdm

from slotfill.annotation.segments import tokenise
from slotfill.annotation.stage import Annotation
from slotfill.classification.stage import Classification
from slotfill.core.dates import find_dates
from slotfill.core.names import organisation_name
from slotfill.core.passages import Reading, Sentence
from slotfill.core.records import Document, Fill, Query
from slotfill.core.settings import MIN_CONFIDENCE, Options, Settings
from slotfill.core.slots import COARSE_SLOTS, Slot
from slotfill.training.records import Entity, Label, Record, Span
from slotfill.training.scoring.counts import Counts
from slotfill.validation.stage import Validation

_CHUNK = 64  # entities read at a time
_COARSE = {level: coarse for coarse, levels in COARSE_SLOTS.items() for level in levels}


@dataclass(frozen=True, slots=True)
class Case:
    """One entity of a record, annotated."""

    record: Record
    entity: Entity
    reading: Reading


@dataclass(frozen=True, slots=True)
class ModelScore:
    tokens: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))  # by slot, before validation
    fills: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    verdicts: list[tuple[Fill, bool]] = field(default_factory=list)  # each fill that counts, and whether it is right


def score_model(records: Sequence[Record], settings: Settings, options: Options) -> ModelScore:
    return score_cases(cases_of(records, settings, options), settings, options)


def cases_of(records: Sequence[Record], settings: Settings, options: Options) -> list[Case]:
    """The records through annotation. Classifiers with the same needs can be scored on the same cases."""
    annotation, cases = Annotation(settings), list[Case]()
    entities = [(record, entity) for record in records if record.covers for entity in record.entities]
    for chunk in _chunks(len(entities), "annotating"):
        pairs = [(Query("", e.name, e.type), Document(str(r.id), r.text, r.date)) for r, e in entities[chunk]]
        cases += (
            Case(*entity, reading) for entity, reading in zip(entities[chunk], annotation.annotate(pairs, options))
        )
    return cases


def score_cases(cases: Sequence[Case], settings: Settings, options: Options) -> ModelScore:
    classification, validation, score = Classification(settings), Validation(settings), ModelScore()
    least = MIN_CONFIDENCE if options.min_confidence is None else options.min_confidence
    for chunk in _chunks(len(cases), "scoring"):
        readings = classification.classify([case.reading for case in cases[chunk]], options)
        for text, own in groupby(zip(cases[chunk], readings), key=lambda pair: pair[0].record.text):
            words = tokenise(text)
            for case, reading in own:
                fills = validation.validate(reading.query, [reading], options).fills
                for name, slots in _covered(case.record, options.slots_of(reading.query)).items():
                    labels = [label for label in case.entity.fills if label.slot == name or label.slot in slots]
                    score.tokens[name] += _token_counts(words, labels, _spans(reading, slots, least))
                    verdicts, answers = _judged(case.record, labels, [f for f in fills if f.slot in slots])
                    most = answers if any(slot.many for slot in slots.values()) else len(slots)
                    score.fills[name] += Counts(sum(right for _, right in verdicts), len(verdicts), min(answers, most))
                    score.verdicts.extend(verdicts)
    return score


def _chunks(count: int, doing: str) -> Iterable[slice]:
    return tqdm([slice(at, at + _CHUNK) for at in range(0, count, _CHUNK)], doing, leave=False, disable=None)


def _covered(record: Record, slots: Iterable[Slot]) -> dict[str, dict[str, Slot]]:
    """The slots to score, under the name that the record has for them: a coarse one stands for three."""
    covered: dict[str, dict[str, Slot]] = defaultdict(dict)
    for slot in slots:
        name = slot.name if record.covers_slot(slot.name) else _COARSE.get(slot.name, "")
        if record.covers_slot(name):
            covered[name][slot.name] = slot
    return covered


def _spans(reading: Reading, slots: dict[str, Slot], least: float) -> Iterator[Span]:
    for passage in reading.passages:
        for candidate in passage.candidates:
            if candidate.slot in slots and candidate.score >= least:
                yield passage.sentences[candidate.sentence].offsets(candidate.first, candidate.stop)


def _token_counts(words: Sentence, labels: Sequence[Label], predicted: Iterable[Span]) -> Counts:
    """Other mentions of a labelled value, and doubtful labels, count neither way."""

    def tokens(spans: Iterable[Span]) -> set[int]:
        return {index for span in spans for index in range(*words.tokens(*span))}

    wanted = tokens((label.start, label.end) for label in labels if not label.optional)
    neutral = tokens(span for label in labels for span in label.mentions_in(words.text)) - wanted
    found = tokens(predicted) - neutral
    return Counts(len(found & wanted), len(found), len(wanted))


def _judged(record: Record, labels: Sequence[Label], fills: Sequence[Fill]) -> tuple[list[tuple[Fill, bool]], int]:
    """The fills that count, each with whether it is the first to give some labelled fact; and how many facts."""
    facts = list(dict.fromkeys(values_of(record, label) for label in labels if not label.optional))
    doubtful = {value for label in labels if label.optional for value in values_of(record, label)}
    left, verdicts = list(facts), []
    for fill in fills:
        value = plain_value(fill.value)
        if fact := next((fact for fact in left if value in fact), None):
            left.remove(fact)
        if fact or value not in doubtful:
            verdicts.append((fill, bool(fact)))
    return verdicts, len(facts)


def values_of(record: Record, label: Label) -> frozenset[str]:
    """Each way to give a labelled fact: the words of any of its mentions, or the date that they spell."""
    texts = [record.text[start:end] for start, end in ((label.start, label.end), *label.also)]
    dates = [date.value for text in texts for date in find_dates(text, record.date) if date.end == len(text)]
    return frozenset(map(plain_value, texts + dates))


def plain_value(value: str) -> str:
    """Without case, punctuation, a leading "the" or a legal form."""
    return "".join(organisation_name(value))
