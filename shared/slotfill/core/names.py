"""When two spellings are one name."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from slotfill.core.records import EntityType

Words = tuple[str, ...]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


HONORIFICS = word_set("mr mrs ms mx miss dr prof sir dame rev fr hon madam mme")
GENERATIONS = word_set("jr sr ii iii iv junior senior")
_OFFICES = word_set(
    """professor senator sen rep representative governor gov president mayor minister judge justice reverend general gen
    colonel col captain capt lieutenant lt sergeant sgt"""
)
_DEGREES = re.compile(r"(?:[, ] ?(?:Ph\.?D|M\.?D|J\.?D|MBA|DDS|CPA|Esq|[OMKC]BE|[QK]C|MP)\b\.?){1,4}$")
LEGAL_FORMS = word_set(
    """inc incorporated corp corporation co company ltd limited llc llp lp plc ag sa nv bv se gmbh kg spa srl ab as asa
    oy oyj pty pte"""
)
# Words that a firm's name may lose and still be the firm's.
TRADE_WORDS = LEGAL_FORMS | word_set(
    """group holdings holding industries international enterprises systems technologies motor motors brands foods
    communications entertainment software pharmaceuticals laboratories partners fc"""
)
_LINKS = word_set("the of and for in on at de la du des der und")
_NICKNAMES = [
    word_set(group)
    for group in """william bill billy will|robert bob bobby rob|richard dick rick rich|james jim jimmy|john jack johnny
    |joseph joe|thomas tom tommy|michael mike|edward ed ted eddie|charles chuck charlie|elizabeth liz beth betty
    |margaret maggie peggy|katherine kate kathy|catherine cathy kate|anthony tony|andrew andy|david dave
    |stephen steven steve|lawrence larry|henry hank harry|nicholas nick|susan sue|rebecca becky
    |bernard bernie|gerald jerry|christine chris|christina chris""".split("|")
]
_FEMININE_ENDINGS = ("ine", "ina", "ette", "etta", "elle", "otta", "otte", "enne")  # Pauline is not Paul
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "þ": "th", "ð": "d"})
_MARKS = re.compile(r"[\u0300-\u036f\u00ad]")
_DOTTED = re.compile(r"(?<=\b\w)\.(?=\w\b)|(?<=\w)['’ʼ](?=\w\w)")
_WORD = re.compile(r"[^\W_]+|&")


def fold(text: str) -> str:
    """Without letter case or accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("™", " "))  # or it joins its word, as TM
    return _MARKS.sub("", decomposed).translate(_PLAIN_LETTERS).replace("ʼ", "’")


@lru_cache(maxsize=100_000)
def name_words(name: str) -> Words:
    """A name's folded words, without punctuation: "U.S. O'Hare & Co." is us, ohare, and, co."""
    if name.isascii() and name.isalnum():
        return (name.lower(),)
    return tuple("and" if word == "&" else word for word in _WORD.findall(_DOTTED.sub("", fold(name))))


@dataclass(frozen=True, slots=True)
class PersonName:
    given: Words
    surname: str  # or the only word
    generation: str

    def fits(self, other: "PersonName") -> bool:
        """Whether both could be one person's full name: the same surname, and no given names that disagree."""
        if self.surname != other.surname or not (self.given and other.given):
            return self == other
        if self.generation != other.generation and {self.generation, other.generation} - {"sr"} != {""}:
            return False
        few, many = sorted((self.given, other.given), key=len)
        if not (_same_given(few[0], many[0]) or (len(many[0]) == 1 and few[0] == many[-1])):
            return False
        return all(any(_same_given(word, known) for known in many) for word in few[1:])

    def shortens(self, full: "PersonName") -> bool:
        """Whether this is a part of the full name that can stand for it: "Roe", "Ann" or "van Dyk"."""
        mine, theirs = (*self.given, self.surname), (*full.given, full.surname)
        if len(mine) >= len(theirs) or (self.generation and self.generation != full.generation):
            return False
        return mine in (theirs[: len(mine)], theirs[-len(mine) :]) or (not self.given and self.surname in theirs)


def _same_given(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    is_clipped = 3 <= len(short) <= len(long) - 3 and not long.endswith(_FEMININE_ENDINGS)
    if long.startswith(short) and (len(short) in (1, len(long)) or is_clipped):
        return True
    return any(one in group and other in group for group in _NICKNAMES)


@lru_cache(maxsize=100_000)
def person_name(name: str) -> PersonName:
    words = _in_spoken_order(re.sub(r"\.(?=\w)", ". ", _without_degrees(name)))
    while (len(words) > 1 and words[0] in HONORIFICS) or (len(words) > 2 and words[0] in _OFFICES):
        del words[0]
    generation = words.pop() if len(words) > 1 and words[-1] in GENERATIONS else ""
    return PersonName(
        tuple(words[:-1]), "".join(words[-1:]), {"junior": "jr", "senior": "sr"}.get(generation, generation)
    )


def _without_degrees(name: str) -> str:
    """Unless they are the given name, as in "Holt, J.D."."""
    plain = _DEGREES.sub("", name.strip())
    return plain if len(name_words(plain)) > 1 else name


def _in_spoken_order(name: str) -> list[str]:
    """The words of "Holt, Tom, Jr." and "HOLT Tom Jr." as tom, holt, jr."""
    surname, comma, rest = name.partition(",")
    if not comma:
        surname, _, rest = name.strip().partition(" ")
        if not (surname.isalpha() and surname.isupper() and len(surname) > 3 and rest.istitle()):
            return list(name_words(name))
    given = name_words(rest)
    cut = len(given) - (bool(given) and given[-1] in GENERATIONS)
    return [*given[:cut], *name_words(surname), *given[cut:]]


@lru_cache(maxsize=100_000)
def organisation_name(name: str) -> Words:
    """An organisation's words, without a leading "the" or a legal form."""
    words = list(name_words(name))
    while len(words) > 1 and (words[-1] in LEGAL_FORMS or words[-1] == "and"):
        del words[-1]
    return tuple(words[1:] if len(words) > 1 and words[0] == "the" else words)


def is_acronym(short: str, long: str) -> bool:
    """Whether `short` is the initials of `long`, with or without its small words and legal form."""
    letters = "".join(name_words(short))
    return len(letters) > 1 and sum(map(str.isupper, short)) > 1 and letters in acronyms(long)


@lru_cache(maxsize=100_000)
def acronyms(name: str) -> frozenset[str]:
    forms = [name_words(name), organisation_name(name)]
    forms += [tuple(word for word in form if word not in _LINKS) for form in forms]
    return frozenset("".join(word[0] for word in form) for form in forms if len(form) > 1)


def is_variant(found: str, wanted: str, kind: EntityType) -> bool:
    """Whether a name in a document is `wanted` in full, however it is spelt.

    A single word also finds its fuller forms: "Varga" finds Ines Varga, and "Norvik" finds Norvik Holdings.
    """
    if kind == "PER":
        mine, theirs = person_name(found), person_name(wanted)
        if not theirs.given:
            return mine.surname == theirs.surname and theirs.generation in ("", mine.generation)
        return mine.fits(theirs) and (len(mine.given[0]) > 1 or len(mine.given) > 1 or mine.given == theirs.given)
    words, core = organisation_name(found), organisation_name(wanted)
    return "".join(words) == "".join(core) or (words[: len(core)] == core and set(words[len(core) :]) <= TRADE_WORDS)


def search_forms(name: str, kind: EntityType) -> list[Words]:
    """Word sequences of which a document must hold one, in order and close together, to name the entity."""
    if kind == "ORG":
        return [organisation_name(name)]
    person = person_name(name)
    if not person.given:
        return [(person.surname,)]
    first = person.given[0] if len(person.given[0]) > 1 else person.given[-1]
    firsts = sorted({first}.union(*(group for group in _NICKNAMES if first in group)))
    return [*((given, person.surname) for given in firsts), (person.surname, first)]
