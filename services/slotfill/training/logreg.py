"""Trains the `logreg` classifier with LibLinear."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from slotfill.classification.features import NO_FEATURE, unit_vectors, word_features
from slotfill.classification.logreg import FILE, Logreg, Regressions
from slotfill.core.settings import Settings
from slotfill.training.examples import Example, examples_of
from slotfill.training.labelled import Labelled, labelled_sentences
from slotfill.training.records import Record

ITERATIONS = 100
LEXICON = 100_000
FEATURES = 10_000
SAMPLED_WORDS = 150_000  # on which features are counted, and from which negatives come; every positive is used
COST = 10.0  # LibLinear's C
POSITIVE_WEIGHT = 2.0
NEVER = -20.0  # the bias of a slot that has no example


def train_logreg(
    records: Sequence[Record], out: Path, settings: Settings, epochs: int = ITERATIONS, seed: int = 0
) -> None:
    """`epochs` is the most Newton steps that LibLinear takes for a slot."""
    fit_logreg(examples_of(records, settings, Logreg.requires), out, epochs, seed)


def fit_logreg(examples: Sequence[Example], out: Path, epochs: int = ITERATIONS, seed: int = 0) -> None:
    slots, labelled = labelled_sentences(examples)
    counts = Counter(word.lower() for item in labelled for word in item.marked.sentence.words)
    lexicon = {word: number for number, (word, _) in enumerate(counts.most_common(LEXICON), 1)}
    share, chance = min(1.0, SAMPLED_WORDS / counts.total()), np.random.default_rng(seed)
    sampled = [chance.random(len(item.targets)) < share for item in labelled]
    features = _commonest([word_features(item.marked, lexicon, rows) for item, rows in zip(labelled, sampled)])
    weights = {kind: np.zeros((len(features), len(names)), np.float32) for kind, names in slots.items()}
    biases = {kind: np.full(len(names), NEVER, np.float32) for kind, names in slots.items()}
    for kind in sorted({item.marked.type for item in labelled}):
        own = [(item, rows) for item, rows in zip(labelled, sampled) if item.marked.type == kind]
        vectors, targets, costs = _problems(own, lexicon, features)
        for column in tqdm(range(len(slots[kind])), f"logreg {kind}", unit="slot", mininterval=2):
            rows = np.flatnonzero(costs[:, column])
            if len(np.unique(targets[rows, column])) == 2:
                solver = LogisticRegression(C=COST, solver="liblinear", tol=1e-2, max_iter=epochs, random_state=seed)
                solver.fit(vectors[rows], targets[rows, column], costs[rows, column])
                weights[kind][:, column] = solver.coef_[0]
                # Leaving negatives out raised the odds of every word alike.
                biases[kind][column] = solver.intercept_[0] + np.log(POSITIVE_WEIGHT * share)
    Regressions(slots, lexicon, features, weights, biases).save(out / FILE)


def _commonest(features: list[np.ndarray]) -> np.ndarray:
    distinct, counts = np.unique(np.concatenate([rows[rows != NO_FEATURE] for rows in features]), return_counts=True)
    return np.sort(distinct[np.argsort(-counts, kind="stable")[:FEATURES]])


def _problems(
    sentences: list[tuple[Labelled, np.ndarray]], lexicon: dict[str, int], features: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """The vectors of the words that were sampled or fill a slot; and by slot, their targets and weights."""
    used = [(item, sampled, sampled | item.targets.any(1)) for item, sampled in sentences]
    vectors = unit_vectors((word_features(item.marked, lexicon, rows) for item, _, rows in used), features)
    targets = np.vstack([item.targets[rows] for item, _, rows in used])
    costs = np.vstack([(item.weights * (item.targets | sampled[:, None]))[rows] for item, sampled, rows in used])
    return vectors, targets, costs
