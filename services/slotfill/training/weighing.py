"""Fits validation's weighing of candidates, on records that the classifier was not trained on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from slotfill.classification.stage import Classification
from slotfill.core.cue_weights import write_cue_weights
from slotfill.core.passages import Reading
from slotfill.core.settings import Options, Settings
from slotfill.core.slots import SLOTS
from slotfill.training.scoring.models import Case, plain_value, values_of
from slotfill.validation.checks import claims_of
from slotfill.validation.weighing import FILE

_ODDS_SCALE = 10  # so that regularisation leaves the score's own weight nearly free


def train_weighing(cases: Sequence[Case], out: Path, settings: Settings) -> None:
    readings = Classification(settings).classify([case.reading for case in cases], Options())
    weights = {Options().classifier: fit_cues(cases, readings)}
    write_cue_weights(out / FILE, weights)


def fit_cues(cases: Sequence[Case], readings: Sequence[Reading]) -> dict[str, float]:
    rows, verdicts = [], []
    for case, reading in zip(cases, readings):
        strongest = {(c.slot.name, c.value): c for c in sorted(claims_of(reading, SLOTS, {}), key=lambda c: c.score)}
        for (slot, value), claim in strongest.items():
            labels = [label for label in case.entity.fills if label.slot == slot]
            hits = [label for label in labels if plain_value(value) in values_of(case.record, label)]
            if not hits or not all(label.optional for label in hits):
                rows.append(claim.cues | {"odds": _ODDS_SCALE * claim.cues["odds"]})
                verdicts.append(bool(hits))
    vectors = DictVectorizer(sparse=False)
    model = LogisticRegression(C=0.3, fit_intercept=False, max_iter=2000).fit(vectors.fit_transform(rows), verdicts)
    weights = dict(zip(vectors.feature_names_, np.round(model.coef_[0], 4).tolist()))
    return weights | {"odds": round(_ODDS_SCALE * weights["odds"] - 1, 4)}
