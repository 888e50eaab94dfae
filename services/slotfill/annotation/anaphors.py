"""Pronouns and descriptions such as "the company": the phrases that may refer back to an entity."""

from dataclasses import dataclass
from functools import lru_cache

from slotfill.annotation.lexicon import HE, IT, ORGANISATION_NOUNS, SHE, SPEAKER, THEY, WE, is_person_noun
from slotfill.core.names import word_set
from slotfill.core.passages import Sentence, name_tag
from slotfill.core.records import EntityType

_PRONOUNS: dict[str, EntityType] = {**dict.fromkeys(HE | SHE | SPEAKER, "PER"), **dict.fromkeys(IT | THEY | WE, "ORG")}
_OPENERS = word_set("the this").union(_PRONOUNS)
_PHRASE_ENDS = word_set("of in on at for to and or with by from as that which who is was has had said the a an")
_LONGEST_DESCRIPTION = 7
_LAST_ENTITY_TAG = name_tag("ORG", goes_on=True)  # people and organisations come first


@dataclass(frozen=True, slots=True)
class Anaphor:
    first: int
    stop: int
    word: str  # the pronoun or the description's noun, in lower case
    type: EntityType

    @property
    def is_pronoun(self) -> bool:
        return self.word in _PRONOUNS


@lru_cache(maxsize=4096)  # coreference asks first, then the search for possible mentions
def anaphors(sentence: Sentence) -> tuple[Anaphor, ...]:
    found = []
    words, named = list(map(str.lower, sentence.words)), sentence.name_tags()
    for index, word in enumerate(words):
        if word not in _OPENERS or named[index] or sentence.words[index] in ("US", "IT", "i"):
            continue
        if word in _PRONOUNS:
            found.append(Anaphor(index, index + 1, word, _PRONOUNS[word]))
        elif description := _description(words, named, index):
            found.append(description)
    return tuple(found)


def _description(words: list[str], named: list[int], first: int) -> Anaphor | None:
    """As in "the Dutch insurer", unless a name or an "of" says which one is meant."""
    found = None
    for index in range(first + 1, min(len(words), first + _LONGEST_DESCRIPTION)):
        word = words[index]
        if word in _PHRASE_ENDS or not (word[0].isalnum() or word == "-"):
            break
        if 0 < named[index] <= _LAST_ENTITY_TAG:
            return None
        if not named[index] and (word in ORGANISATION_NOUNS or is_person_noun(word)):
            if word != "old" or words[index - 1] == "-":
                found = Anaphor(first, index + 1, word, "ORG" if word in ORGANISATION_NOUNS else "PER")
        elif found and not named[index]:
            break
    if found and found.stop < len(words) and (named[found.stop] or words[found.stop] == "of"):
        return None
    return found
