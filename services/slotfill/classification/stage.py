"""The classification stage: adds candidates to the passages of many readings at once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from slotfill.classification.protocol import Classifier
from slotfill.classification.registry import classifier_class
from slotfill.core.errors import InputError
from slotfill.core.odds import log_odds, probability
from slotfill.core.passages import Candidate, Mention, Passage, Reading, Sentence
from slotfill.core.records import Query
from slotfill.core.settings import MIN_CONFIDENCE, Options, Settings
from slotfill.core.slots import SLOTS

if TYPE_CHECKING:
    from slotfill.classification.questions import Questions

QUESTION_THRESHOLD = 0.5


class Classification:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._classifiers: dict[str, Classifier] = {}

    def warm_up(self, options: Options) -> None:
        sentence = Sentence(0, "Roe", ("Roe",), (0,), (3,), (), ("NNP",), "(ROOT (NP (NNP Roe)))")
        passage = Passage((sentence,), (Mention(0, 0, 1, "name"),))
        queries = Query("", "Roe", "PER"), Query("", "Roe", "ORG")  # the slots may be of one type only
        self.classify([Reading(query, "", passages=(passage,)) for query in queries], options)

    def version(self, options: Options) -> str:
        version = self._settings.digest(options.classifier, getattr(self._classifier(options), "files", ()))
        return f"{version}+{self._settings.qa_model}" if any(slot.question for slot in options.schema) else version

    def classify(self, readings: Sequence[Reading], options: Options) -> list[Reading]:
        """The readings with only the passages that have candidates."""
        pairs = [(reading.query, passage) for reading in readings for passage in reading.passages]
        wanted = {query: options.slots_of(query) for query in {query for query, _ in pairs}}
        asked = {slot.name: slot for slots in wanted.values() for slot in slots if slot.question}
        found: list[list[Candidate]] = [[] for _ in pairs]
        if any(not slot.question for slots in wanted.values() for slot in slots):
            classifier = self._classifier(options)
            threshold = getattr(classifier, "threshold", MIN_CONFIDENCE)
            for own, candidates in zip(found, classifier.classify(pairs)):
                own += (_levelled(candidate, threshold) for candidate in candidates if candidate.slot not in asked)
        if asked:
            for own, candidates in zip(found, self._questions.classify(pairs, list(asked.values()))):
                own += (_levelled(candidate, QUESTION_THRESHOLD) for candidate in candidates)
        passages = (replace(passage, candidates=tuple(own)) for (_, passage), own in zip(pairs, found))
        return [
            replace(reading, passages=tuple(p for _, p in zip(reading.passages, passages) if p.candidates))
            for reading in readings
        ]

    def _classifier(self, options: Options) -> Classifier:
        if options.classifier not in self._classifiers:
            self._classifiers[options.classifier] = classifier_class(options.classifier)(self._settings)
        classifier = self._classifiers[options.classifier]
        for slot in options.schema:
            if (
                not slot.question
                and slot.name not in SLOTS
                and slot.name not in getattr(classifier, "slots", [slot.name])
            ):
                raise InputError(f"The slot {slot.name} has no question, and the model was not trained on it.")
        return classifier

    @cached_property
    def _questions(self) -> "Questions":
        from slotfill.classification.questions import Questions

        return Questions(self._settings)


def _levelled(candidate: Candidate, threshold: float) -> Candidate:
    """Shift the score so that the classifier's own threshold falls on the default one."""
    if threshold == MIN_CONFIDENCE:
        return candidate
    return replace(
        candidate, score=probability(log_odds(candidate.score) - log_odds(threshold) + log_odds(MIN_CONFIDENCE))
    )
