"""Trains the ranker of antecedents for "he" and "she" on GAP's and GUM's coreference."""

import csv
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from slotfill.annotation.builtin import Builtin
from slotfill.annotation.chains import Chain
from slotfill.annotation.coreference import Discourse
from slotfill.annotation.pronouns import FILE, Features, best_of
from slotfill.core.cue_weights import write_cue_weights
from slotfill.core.passages import Mention, Sentence
from slotfill.core.records import Document
from slotfill.core.settings import Settings


@dataclass(frozen=True, slots=True)
class Coreferent:
    """A text, and for some of its pronouns, by offset, the spans that they refer to."""

    text: str
    referents: dict[int, list[tuple[int, int]]]


@dataclass(frozen=True, slots=True)
class Choice:
    rivals: list[Features]
    right: int


def read_gap(path: Path) -> Iterator[Coreferent]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            starts = {name: int(row[f"{name}-offset"]) for name in "AB" if row[f"{name}-coref"] == "TRUE"}
            spans = [(start, start + len(row[name])) for name, start in starts.items()]
            yield Coreferent(row["Text"], {int(row["Pronoun-offset"]): spans})


def read_conllu(conllu: str) -> Coreferent:
    """One of GUM's documents. A chain is known by the proper nouns that stand in its innermost mentions."""
    text, opened = "", []
    nouns: dict[str, list[tuple[int, int]]] = defaultdict(list)
    referents = {}
    for columns in (line.split("\t") for line in conllu.splitlines() if re.match(r"\d+\t", line)):
        brackets = "".join(re.findall(r"Entity=([^|]+)", columns[9]))
        opened += re.findall(r"\((\d+)-", brackets)
        text += "\n\n" if columns[0] == "1" and text and not text.rstrip().endswith((".", '"')) else ""
        if opened and columns[3] == "PROPN":
            nouns[opened[-1]].append((len(text), len(text) + len(columns[1])))
        elif opened and columns[3] == "PRON":
            referents[len(text)] = nouns[opened[-1]]
        del opened[max(0, len(opened) - brackets.count(")")) :]
        text += columns[1] + ("" if "SpaceAfter=No" in columns[9] else " ")
    return Coreferent(text, referents)


class _Tutored(Discourse):
    """Takes the right antecedent where it is known, and keeps the choice."""

    def __init__(self, sentences: Sequence[Sentence], source: Coreferent, choices: list[Choice]) -> None:
        super().__init__(sentences, {"salience": 1})
        self._source, self._choices = source, choices

    def choose(self, pronoun: Mention, people: list[Chain], described: list[Features]) -> Chain:
        referents = self._source.referents.get(self._offsets(pronoun)[0], [])
        for index, chain in enumerate(people):
            names = [self._offsets(mention) for mention in chain.mentions if mention.kind == "name"]
            if any(start < last and first < end for start, end in names for first, last in referents):
                self._choices.append(Choice(described, index))
                return chain
        return super().choose(pronoun, people, described)

    def _offsets(self, mention: Mention) -> tuple[int, int]:
        return self._sentences[mention.sentence].offsets(mention.first, mention.stop)


def choices_of(sources: Sequence[Coreferent], settings: Settings) -> list[Choice]:
    """Each pronoun that has several possible antecedents, the right one among them."""
    choices: list[Choice] = []
    for source, sentences in zip(sources, Builtin(settings).read([Document("", source.text) for source in sources])):
        _Tutored(sentences, source, choices).chains()
    return choices


def train_pronouns(choices: Sequence[Choice], out: Path) -> dict[str, float]:
    """Logistic regression on the differences between the right antecedent and each wrong one."""
    vectors = DictVectorizer(sparse=False).fit(rival for choice in choices for rival in choice.rivals)
    rows, shares = [], []
    for choice in choices:
        rivals = vectors.transform(choice.rivals)
        rows += [rivals[choice.right] - rival for index, rival in enumerate(rivals) if index != choice.right]
        shares += [(len(rivals) - 1) ** -0.5] * (len(rivals) - 1)
    model = LogisticRegression(C=0.2, fit_intercept=False, max_iter=1000)
    model.fit([*rows, *(-row for row in rows)], [1] * len(rows) + [0] * len(rows), shares * 2)
    weights = dict(zip(vectors.feature_names_, model.coef_[0].round(3).tolist()))
    write_cue_weights(out / FILE, weights)
    return weights


def accuracy(choices: Sequence[Choice], weights: Mapping[str, float]) -> float:
    return sum(best_of(choice.rivals, weights) == choice.right for choice in choices) / len(choices)
