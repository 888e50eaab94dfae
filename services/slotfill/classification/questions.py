"""Fills a user's own slots by putting their questions to an extractive question-answering model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from slotfill.classification.contexts import Context
from slotfill.core.errors import SetupError
from slotfill.core.odds import probability
from slotfill.core.passages import Candidate, Passage
from slotfill.core.records import Query
from slotfill.core.settings import Settings
from slotfill.core.slots import Slot
from slotfill.neural.runtime import frozen, infer

WINDOW, OVERLAP = 384, 64  # word pieces
LONGEST_ANSWER = 30  # word pieces
MOST_ANSWERS = 5  # of a list slot in one window, before lists are split
MARGIN = 1.5  # by which a span's logits must beat "no answer" for even odds
SPREAD = 3.0  # logits to one of log odds
LEAST_SCORE = 0.2


@dataclass(frozen=True, slots=True)
class _Window:
    """One question with as much of one passage as the model reads at once."""

    passage: int
    slot: Slot
    context: Context
    encoding: Any


class Questions:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def classify(self, passages: Sequence[tuple[Query, Passage]], slots: Sequence[Slot]) -> list[list[Candidate]]:
        """Each passage's answers to the questions that suit its query. A score above 0.5 is worth showing."""
        found: list[list[Candidate]] = [[] for _ in passages]
        windows = list(self._windows(passages, slots))
        if windows:
            logits = infer(self._predict, windows, [len(window.encoding) for window in windows], self._reader[1])
            for window, own in zip(windows, logits):
                found[window.passage] += _answers(window, own)
        return found

    def _windows(self, passages: Sequence[tuple[Query, Passage]], slots: Sequence[Slot]) -> Iterator[_Window]:
        for index, (query, passage) in enumerate(passages):
            context = Context.of(query, passage)
            for slot in slots:
                if slot.question and slot.entity == query.type and slot.name not in query.ignore:
                    tokenizer = self._reader[0].backend_tokenizer
                    question = tokenizer.encode(slot.question.replace("{name}", query.name), add_special_tokens=False)
                    question.truncate(WINDOW // 2)
                    text = tokenizer.encode(context.text, add_special_tokens=False)
                    text.truncate(WINDOW - len(question) - tokenizer.num_special_tokens_to_add(True), OVERLAP)
                    parts = [text, *text.overflowing]
                    yield from (_Window(index, slot, context, tokenizer.post_process(question, p)) for p in parts)

    def _predict(self, batch: list[_Window]) -> list[np.ndarray]:
        """For each window, two rows: the logits that an answer starts, and that it ends, at each piece."""
        tokenizer, model = self._reader
        rows = [{"input_ids": w.encoding.ids, "token_type_ids": w.encoding.type_ids} for w in batch]
        inputs = tokenizer.pad(rows, padding_side="right", return_tensors="pt").to(model.device)
        output = model(**{name: inputs[name] for name in tokenizer.model_input_names})
        starts, ends = (logits.float().cpu().numpy() for logits in (output.start_logits, output.end_logits))
        return [np.stack(pair)[:, : len(window.encoding)] for window, pair in zip(batch, zip(starts, ends))]

    @cached_property
    def _reader(self) -> tuple[Any, Any]:
        """The tokenizer and the model. The hub is asked only for a model that is not on this machine."""
        name = self._settings.qa_model
        try:
            try:
                tokenizer, model = _load(name, offline=True)
            except OSError:
                if Path(name).exists():
                    raise
                tokenizer, model = _load(name, offline=False)
        except (OSError, ValueError) as error:
            raise SetupError(
                f"The question-answering model {name!r} cannot be loaded: {str(error).splitlines()[0].rstrip('.')}. "
                "Give --qa-model a name on the Hugging Face hub, or a folder that holds a downloaded one."
            ) from error
        return tokenizer, frozen(model, self._settings)


def _load(name: str, offline: bool) -> tuple[Any, Any]:
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    (logging.disable_progress_bar if offline else logging.enable_progress_bar)()
    model, report = AutoModelForQuestionAnswering.from_pretrained(
        name, local_files_only=offline, use_safetensors=True, trust_remote_code=False, output_loading_info=True
    )
    if report["missing_keys"]:
        raise ValueError("it was not trained to answer questions")
    tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=offline, trust_remote_code=False)
    tokenizer.backend_tokenizer.no_truncation()
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.encode_special_tokens = True  # "</s>" in a document is text
    return tokenizer, model


def _answers(window: _Window, logits: np.ndarray) -> Iterator[Candidate]:
    """The best spans that lie within one sentence and do not overlap, each weighed against "no answer"."""
    context, encoding = window.context, window.encoding
    pieces = np.flatnonzero([part == 1 for part in encoding.sequence_ids])
    words = context.words_at([encoding.offsets[piece][1] - 1 for piece in pieces])
    sentences = context.sentences[words]
    margins = logits[0, pieces, None] + logits[1, pieces] - logits[:, 0].sum() - MARGIN
    margins[~np.tril(np.triu(sentences[:, None] == sentences), LONGEST_ANSWER)] = -np.inf
    for _ in range(MOST_ANSWERS if window.slot.many else 1):
        first, last = np.unravel_index(margins.argmax(), margins.shape)
        score = probability(max(float(margins[first, last]), -50) / SPREAD)
        if score < LEAST_SCORE:
            return
        yield from context.candidates(window.slot, int(words[first]), int(words[last]) + 1, score)
        margins[np.ix_(words <= words[last], words >= words[first])] = -np.inf
