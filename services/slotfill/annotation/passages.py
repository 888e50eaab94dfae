"""Cuts an analysed document down to the passages that a classifier reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap

from slotfill.annotation.coreference import HEADER
from slotfill.annotation.protocol import Analysis
from slotfill.annotation.selection import ANTECEDENT_REACH, LEAD, OPENING
from slotfill.core.names import fold, name_words
from slotfill.core.passages import Mention, Passage, Quote, Sentence
from slotfill.core.records import Query

MOST_WORDS = 256  # of a passage, unless one sentence has more
WIDEST_GAP = 40  # characters of white space or tags between neighbouring sentences
KEYWORDS = 130
# The sentence before a mention often holds a fill, but seldom before an organisation's name.
_READ_WITH_PREVIOUS = {"PER": ("name", "pronoun", "description"), "ORG": ("pronoun", "description")}


def passages_of(query: Query, analysis: Analysis, mentions: Sequence[Mention]) -> tuple[Passage, ...]:
    sentences = analysis.sentences
    by_sentence = defaultdict(list)
    for mention in mentions:
        by_sentence[mention.sentence].append(mention)
    chosen = {*by_sentence, *(m.sentence - 1 for m in mentions if m.kind in _READ_WITH_PREVIOUS[query.type])}
    if opens_with(analysis, mentions):
        chosen.update(range(LEAD))
    elif mentions and mentions[0].sentence < OPENING and _is_opening(sentences[: mentions[0].sentence + 1]):
        chosen.update(range(mentions[0].sentence))
    chosen.update(_antecedents(analysis, mentions))
    runs: list[list[int]] = []
    words = 0
    for index in sorted(chosen.intersection(range(len(sentences)))):
        words += len(sentences[index].words)
        if not runs or words > MOST_WORDS or not _adjoin(sentences[runs[-1][-1]], sentences[index]):
            runs.append([])
            words = len(sentences[index].words)
        runs[-1].append(index)
    passages = (
        Passage(
            tuple(sentences[index] for index in run),
            tuple(Mention(at, m.first, m.stop, m.kind) for at, index in enumerate(run) for m in by_sentence[index]),
        )
        for run in runs
    )
    return tuple(p for p in passages if any(mention.kind != "possible" for mention in p.mentions))


def opens_with(analysis: Analysis, mentions: Sequence[Mention]) -> bool:
    """Whether the document's first words mention the entity, which is then what it is about."""
    return any(m.sentence == 0 and m.first < 3 for m in mentions[:1]) and _is_opening(analysis.sentences[:1])


def _is_opening(sentences: Sequence[Sentence]) -> bool:
    """Whether these are the document's first sentences, with none left out."""
    return sentences[0].start < HEADER and all(starmap(_adjoin, pairwise(sentences)))


def _antecedents(analysis: Analysis, mentions: Sequence[Mention]) -> Iterator[int]:
    """The sentences back to the name of anyone else whom a sentence that names the entity only refers to."""
    named, own = {mention.sentence for mention in mentions if mention.kind == "name"}, set(mentions)
    for chain in (chain for chain in analysis.chains if own.isdisjoint(chain)):
        last = None
        for mention in chain:
            if mention.kind == "name":
                last = mention.sentence
            elif mention.sentence in named and last is not None and mention.sentence - last <= ANTECEDENT_REACH:
                yield from range(last, mention.sentence)


def _adjoin(one: Sentence, following: Sentence) -> bool:
    return following.start - one.start - len(one.text) <= WIDEST_GAP


def fullest_names(analysis: Analysis) -> dict[str, Quote]:
    """For each name, the longest in its chain, where that is another."""
    fullest: dict[str, Quote] = {}
    for chain in analysis.chains:
        names: dict[str, Quote] = {}
        for mention in chain:
            if mention.kind == "name":
                sentence = analysis.sentences[mention.sentence]
                value, offsets = (
                    sentence.clean(mention.first, mention.stop),
                    sentence.offsets(mention.first, mention.stop),
                )
                names.setdefault(value, Quote(value, *offsets, sentence.text, sentence.start))
        longest = max(names, key=lambda name: len(name_words(name)), default="")
        fullest |= {name: names[longest] for name in names if name != longest}
    return fullest


def keywords_of(query: Query, passages: Sequence[Passage]) -> tuple[str, ...]:
    """The commonest words of the passages, the entity's name apart."""
    counts = Counter([word for passage in passages for sentence in passage.sentences for word in sentence.words])
    commonest = sorted([word for word in counts if word[1:].isalnum()], key=counts.__getitem__, reverse=True)
    own = name_words(query.name)
    return tuple([word for word in dict.fromkeys(map(fold, commonest[:KEYWORDS])) if word not in own])
