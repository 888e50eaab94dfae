"""Ranks the people that "he" or "she" could mean, by a linear model over their last mention."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from slotfill.annotation.anaphors import Anaphor
from slotfill.annotation.lexicon import PREPOSITIONS, SAYING, SUBJECT_PRONOUNS
from slotfill.core.cue_weights import read_cue_weights
from slotfill.core.passages import Mention, Sentence
from slotfill.core.settings import Settings

FILE = "pronouns.json"
Features = dict[str, float]
_CUES = {"and", "who", "that", "when", "while", "because", "after", "but", ",", "(", ")", "by", "with", "'s", "’s", '"'}


@dataclass(frozen=True, slots=True)
class Rival:
    """A person who agrees with the pronoun."""

    mention: Mention  # the last one before it, or else the next in its sentence
    sentence: Sentence  # of that mention
    salience: float
    mentions: int
    is_subject: bool  # of the pronoun's sentence
    is_topic: bool
    sex_is_known: bool


def features_of(pronoun: Anaphor, sentence: Sentence, index: int, rivals: list[Rival]) -> list[Features]:
    role = "subject" if pronoun.word in SUBJECT_PRONOUNS else "object" if pronoun.word == "him" else "owner"
    place = "first" if pronoun.first == 0 else _kind(sentence, pronoun.first - 1)
    earlier = [r.mention for r in rivals if (r.mention.sentence, r.mention.first) < (index, pronoun.first)]
    earlier.sort(key=lambda mention: (-mention.sentence, -mention.first))
    most_salient = max(rival.salience for rival in rivals)
    described = []
    for rival in rivals:
        mention, back = rival.mention, min(3, index - rival.mention.sentence)
        where = f"back {back}" if mention in earlier else "ahead"
        plain = {
            where: 1.0,
            f"rank {min(3, earlier.index(mention)) if mention in earlier else 0}": 1.0,
            "salience": math.log(rival.salience + 0.05),
            "most salient": rival.salience == most_salient,
            "subject": rival.is_subject,
            "distance": math.log1p(abs(pronoun.first - mention.stop)) if back == 0 else 0,
        }
        described.append(
            {
                **plain,
                **{f"{role}: {name}": value for name, value in plain.items()},
                f"pronoun after {place}: {where}": 1,
                f"pronoun after {place}: subject": rival.is_subject,
                f"after {_kind(rival.sentence, mention.first - 1)}, {back > 0}": 1,
                f"before {_kind(rival.sentence, mention.stop)}, {back > 0}": 1,
                f"{mention.kind}, {back > 0}": 1,
                "mentions": math.log(rival.mentions),
                "topic": rival.is_topic,
                "sex is known": rival.sex_is_known,
            }
        )
    return described


def _kind(sentence: Sentence, index: int) -> str:
    """A rough class for the word at an index."""
    if not 0 <= index < len(sentence.words):
        return "edge"
    word = sentence.words[index]
    if word.lower() in _CUES:
        return word.lower()
    if word.lower() in PREPOSITIONS:
        return "preposition"
    if word.lower() in SAYING:
        return "saying"
    if word.endswith("ed") or word in ("is", "was", "has", "had", "would", "will"):
        return "verb"
    return "word" if word.islower() else "capital" if word[0].isupper() else "mark"


def best_of(described: list[Features], weights: Mapping[str, float]) -> int:
    scores = [sum(weights.get(name, 0) * value for name, value in features.items()) for features in described]
    return scores.index(max(scores))


def load_pronoun_weights(settings: Settings) -> dict[str, float]:
    return read_cue_weights(settings.model_file(FILE))
