"""Counts which given names go with "he" and which with "she", for coreference."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from slotfill.annotation.lexicon import SEX_OF_WORD
from slotfill.core.names import fold

_NAME = r"([A-Z][^\W\d_A-Z]{2,})"
# A full name and the next pronoun, with no other capitalised word between them.
_BEFORE_PRONOUN = re.compile(
    rf"(?<![A-Za-z] [A-Z])\b{_NAME}(?: [A-Z]\w+){{1,2}}\b[^A-Z\n]{{0,120}}?\b([Hh]e|[Hh]is|[Ss]he|[Hh]er)\b"
)
_AFTER_NOUN = re.compile(rf"\b({'|'.join(word for word in SEX_OF_WORD if len(word) > 3)}|son),? {_NAME}")


def count_given_names(texts: Iterable[str], out: Path) -> None:
    """Write two lines: the male names, then the female."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    common: Counter[str] = Counter()
    for text in texts:
        common.update(re.findall(r"\b[a-z]+\b", text))
        for name, pronoun in _BEFORE_PRONOUN.findall(text):
            votes[fold(name)][SEX_OF_WORD[pronoun.lower()]] += 1
        for noun, name in _AFTER_NOUN.findall(text):
            votes[fold(name)][SEX_OF_WORD[noun]] += 2
    names = [name for name, sexes in sorted(votes.items()) if 2 <= sexes.total() >= common[name] / 20]
    # Texts say "he" several times as often as "she", so a stray "he" says less than a stray "she".
    male = [name for name in names if votes[name]["male"] >= max(3, 0.88 * votes[name].total())]
    female = [name for name in names if votes[name]["female"] >= 0.6 * votes[name].total()]
    out.write_text(f"{' '.join(male)}\n{' '.join(female)}\n", encoding="utf-8")
