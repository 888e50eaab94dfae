"""Coreference, first sieve: which names in a document are one entity's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from slotfill.annotation.lexicon import KIN, SEX_OF_WORD, Sex, given_names
from slotfill.core.names import (
    TRADE_WORDS,
    acronyms,
    is_acronym,
    is_variant,
    name_words,
    organisation_name,
    person_name,
)
from slotfill.core.passages import Mention, Name, NameType, Sentence

MOST_RIVALS = 50  # chains that a name is compared with, of those that share a word with it

# What stands between a name and another name of the same entity.
_ALIAS_LINK = re.compile(
    r"""(?!(?:also\ |then\ |later\ |now\ )?called)  # the verb: "Varga called Holt"
    [(,]?\ ?(?:(?:who|which|is|was|also|better|best|formerly|previously|originally|commonly|now|then|later)\ )*
    (?:known\ (?:\w+ly\ )?as|called|renamed|born|n[ée]e|aka|a\.k\.a\.|alias|formerly
    |do(?:ing|es)\ business\ as|trading\ as)
    (?:\ the)?\ ?["“]?""",
    re.X,
)


@dataclass(slots=True, eq=False)
class Chain:
    """The mentions of one entity."""

    type: NameType
    spellings: list[str] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    sex: Sex | None = None


def name_chains(sentences: Sequence[Sentence]) -> list[Chain]:
    """A chain for each person and organisation that the sentences name."""
    chains: list[Chain] = []
    by_word: dict[str, list[Chain]] = defaultdict(list)
    previous: tuple[Mention, Chain] | None = None
    for index, sentence in enumerate(sentences):
        for name in sentence.names:
            text = sentence.clean(name.first, name.stop)
            if not (words := name_words(text)):
                continue
            sex = _stated_sex(sentence, name)
            keys = {*words, "".join(words), *acronyms(text)}
            rivals = list(dict.fromkeys(chain for key in sorted(keys) for chain in by_word[key][-MOST_RIVALS:]))
            if name.type == "ORG":
                rivals = _without_units(text, index, rivals)
            chain = _aliased(sentence, index, name, previous) or _best_claim(text, name.type, sex, rivals, index)
            if chain is None:
                if name.type not in ("PER", "ORG"):
                    continue
                chains.append(chain := Chain(name.type))
            if text not in chain.spellings:
                chain.spellings.append(text)
                for key in keys:
                    by_word[key].append(chain)
            if chain.type == "PER":
                chain.sex = chain.sex or sex or given_names().get((*person_name(text).given, words[-1])[0])
            previous = Mention(index, name.first, name.stop, "name"), chain
            chain.mentions.append(previous[0])
    return _join_early_short_forms(chains, by_word, sentences)


def _stated_sex(sentence: Sentence, name: Name) -> Sex | None:
    """As in "Mrs Roe" or "her son, Tom"."""
    before = [word.lower().rstrip(".") for word in sentence.words[max(0, name.first - 2) : name.first + 1]]
    before = [word for word in before if word != ","][-2:]
    return next(
        (SEX_OF_WORD[word] for word in before if word in SEX_OF_WORD and word not in ("his", "her", "him")), None
    )


def _aliased(sentence: Sentence, index: int, name: Name, previous: tuple[Mention, Chain] | None) -> Chain | None:
    """The chain of the name just before, if the words between say that this is another name for it."""
    if previous is None or previous[0].sentence != index or name.type == "LOC":
        return None
    mention, chain = previous
    between = sentence.clean(mention.stop, name.first) if name.first - mention.stop < 9 else ""
    if between in ("(", '("', "(“", ", or") and chain.type == "ORG":
        text, long = sentence.clean(name.first, name.stop), sentence.clean(mention.first, mention.stop)
        closed = sentence.words[name.stop : name.stop + 1] != (":",)
        return chain if closed and text.isupper() and text[0] == long[0] else None
    return chain if name.type == chain.type and _ALIAS_LINK.fullmatch(between) else None


def _without_units(text: str, sentence: int, rivals: list[Chain]) -> list[Chain]:
    """Norvik is short for Norvik Marine, but its parent if a sentence has both, or if there is a Norvik Rail too."""
    units = [chain for chain in rivals if _is_named_after(text, chain)]
    if len(units) > 1 or any(unit.mentions[-1].sentence == sentence for unit in units):
        return [chain for chain in rivals if chain not in units]
    return rivals


def _is_named_after(text: str, chain: Chain) -> bool:
    short, long = organisation_name(text), organisation_name(chain.spellings[0])
    is_longer = short == long[: len(short)] and not TRADE_WORDS.issuperset(long[len(short) :])
    return chain.type == "ORG" and is_longer and text not in chain.spellings


def _best_claim(text: str, kind: NameType, sex: Sex | None, rivals: list[Chain], sentence: int = -1) -> Chain | None:
    claims = [
        (
            strength,
            chain.type == kind,
            name_words(text)[-1] in name_words(chain.spellings[0]),  # before a maiden name or an alias
            _is_usual_for(text, chain),
            (chain.mentions[-1].sentence, chain.mentions[-1].first) == (sentence - 1, 0),  # the last subject
            len(chain.mentions),
            -chain.mentions[0].sentence,
            -chain.mentions[0].first,
            chain,
        )
        for chain in rivals
        if not (sex and chain.sex and sex != chain.sex and len(name_words(text)) < 3)
        and (strength := _claim(text, kind, chain))
    ]
    return max(claims, key=lambda claim: claim[:-1])[-1] if claims else None


def _is_usual_for(text: str, chain: Chain) -> bool:
    """Whether the chain has had this spelling, or is what the document opens with."""
    return text in chain.spellings or (chain.mentions[0].sentence, chain.mentions[0].first) == (0, 0)


def _claim(text: str, kind: NameType, chain: Chain) -> int:
    """3 if the name is the chain's in full, 2 if it is but for a word like "Group", 1 if it can be short for it."""
    if chain.type == "PER":
        mine, theirs = person_name(text), [person_name(spelling) for spelling in chain.spellings]
        full = [name for name in theirs if name.given] or theirs
        if kind == "PER" and all(map(mine.fits, [name for name in full if name.surname == mine.surname] or full)):
            return 3
        return int((kind == "PER" or not mine.given) and (mine in theirs or any(map(mine.shortens, full))))
    words = organisation_name(text)
    if any(words == organisation_name(spelling) for spelling in chain.spellings):
        return 3
    if kind == "ORG" and any(is_variant(spelling, text, "ORG") for spelling in chain.spellings):
        return 2
    if len(chain.spellings) == 1 and is_acronym(chain.spellings[0], text):
        return int(kind != "LOC")
    return int(any(_abbreviates(text, kind, spelling) for spelling in chain.spellings))


def _abbreviates(text: str, kind: NameType, full: str) -> bool:
    if is_acronym(text, full):
        return kind != "LOC"
    short, long = organisation_name(text), organisation_name(full)
    if short == long[: len(short)]:
        return kind != "LOC" or set(long[len(short) :]) <= TRADE_WORDS
    if long == short[: len(long)]:
        return kind == "ORG" and set(short[len(long) :]) <= TRADE_WORDS
    return (
        kind == "ORG"
        and short == long[-len(short) :]
        and "of" not in long[: -len(short)]
        and len(long) - len(short) < 3
    )


def _join_early_short_forms(
    chains: list[Chain], by_word: dict[str, list[Chain]], sentences: Sequence[Sentence]
) -> list[Chain]:
    """A headline says "Roe" before the story says "Ann Roe"."""
    for chain in chains:
        text = chain.spellings[0]
        if len(chain.spellings) == len(name_words(text)) == 1:
            later = [
                other for other in by_word[name_words(text)[0]][:MOST_RIVALS] if other is not chain and other.mentions
            ]
            later = [other for other in later if other.type == chain.type and not _is_named_after(text, other)]
            if chain.type == "PER" and sentences[chain.mentions[0].sentence].is_prose:
                later = [other for other in later if not _is_introduced_as_kin(other, sentences)]
            if fuller := _best_claim(text, chain.type, chain.sex, later):
                fuller.mentions = sorted(fuller.mentions + chain.mentions, key=lambda m: (m.sentence, m.first))
                chain.mentions = []
    return [chain for chain in chains if chain.mentions]


def _is_introduced_as_kin(chain: Chain, sentences: Sequence[Sentence]) -> bool:
    """As in "Roe grew up in Leeds. Her father, Tom Roe, drove a bus", where Roe is someone else."""
    name = chain.mentions[0]
    return not KIN.isdisjoint(map(str.lower, sentences[name.sentence].words[: name.first]))
