"""Coreference, second sieve: each pronoun and description joins a salient chain that agrees with it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from slotfill.annotation.anaphors import Anaphor, anaphors
from slotfill.annotation.chains import Chain, name_chains
from slotfill.annotation.lexicon import HE, PREPOSITIONS, SAYING, SEX_OF_WORD, SHE, SPEAKER, SUBJECT_PRONOUNS, WE
from slotfill.annotation.pronouns import Features, Rival, best_of, features_of
from slotfill.annotation.quotations import quotation_ends
from slotfill.core.names import name_words
from slotfill.core.passages import Mention, Sentence

FADING = 0.5  # of a chain's salience, from one sentence to the next
FORGOTTEN = 0.03
HEADER = 250  # characters of tags that may stand before the first sentence


class Discourse:
    """Reads a document's sentences in order, keeping track of whom they are about."""

    def __init__(self, sentences: Sequence[Sentence], weights: Mapping[str, float]) -> None:
        self._sentences, self._weights = sentences, weights
        self._chains = name_chains(sentences)
        self._names: dict[int, dict[Mention, Chain]] = defaultdict(dict)
        for chain in self._chains:
            for mention in chain.mentions:
                self._names[mention.sentence][mention] = chain
        # A page under a heading, or an article that opens with a name, is about that entity.
        opening = (chain for name, chain in self._names[0].items() if name.first < 2 and sentences[0].start < HEADER)
        self._topic = next(opening, None)
        self._quotation_ends = quotation_ends(sentences)
        self._salience: dict[Chain, float] = {}
        self._latest: dict[Chain, tuple[Mention, int]] = {}  # with the count of mentions so far
        self._subject: Chain | None = None

    def chains(self) -> tuple[tuple[Mention, ...], ...]:
        for index in range(len(self._sentences)):
            self._read(index)
        return tuple(tuple(sorted(chain.mentions, key=lambda m: (m.sentence, m.first))) for chain in self._chains)

    def choose(self, pronoun: Mention, people: list[Chain], described: list[Features]) -> Chain:
        """Whom a "he" or "she" means. Training listens in here."""
        return people[best_of(described, self._weights)]

    def _read(self, index: int) -> None:
        sentence, self._subject = self._sentences[index], None
        self._salience = {chain: weight * FADING for chain, weight in self._salience.items() if weight > FORGOTTEN}
        if _is_byline(sentence):  # the writer is "I" outside quotations, and no one else
            return
        if self._topic and index and not _is_byline(self._sentences[0]):
            self._salience[self._topic] = self._salience.get(self._topic, 0) + 0.15
        events: list[Mention | Anaphor] = [*self._names[index], *anaphors(sentence)]
        for event in sorted(events, key=lambda event: event.first):
            if isinstance(event, Mention):
                self._note(event, self._names[index][event])
                continue
            mention = Mention(index, event.first, event.stop, "pronoun" if event.is_pronoun else "description")
            if chain := self._antecedent(event, mention):
                chain.mentions.append(mention)
                chain.sex = chain.sex or SEX_OF_WORD.get(event.word)
                self._note(mention, chain)

    def _note(self, mention: Mention, chain: Chain) -> None:
        sentence, weight = self._sentences[mention.sentence], 0.35
        if self._subject is None and _can_be_subject(sentence, mention):
            self._subject, weight = chain, 1.2
        elif mention.kind != "name" or _speaks(sentence, mention):
            weight = 0.7
        self._salience[chain] = self._salience.get(chain, 0) + weight
        self._latest[chain] = mention, self._latest.get(chain, (mention, 0))[1] + 1

    def _antecedent(self, anaphor: Anaphor, mention: Mention) -> Chain | None:
        if anaphor.word in HE or anaphor.word in SHE:
            return self._person(anaphor, mention)
        if anaphor.word in SPEAKER or anaphor.word in WE:
            if mention.sentence not in self._quotation_ends:
                return self._topic if self._topic and _agrees(anaphor, self._topic) else None
            for index in (mention.sentence, self._quotation_ends[mention.sentence]):
                for name, chain in self._names[index].items():
                    if _speaks(self._sentences[index], name) and _agrees(anaphor, chain):
                        return chain
        scores = {chain: weight for chain, weight in self._salience.items() if _agrees(anaphor, chain)}
        for chain in scores:
            scores[chain] *= 3 if any(anaphor.word in name_words(spelling) for spelling in chain.spellings) else 1
        if self._subject in scores:
            # "Norvik cut its staff" speaks of Norvik; "Norvik bought the firm" of another.
            scores[self._subject] *= 2 if anaphor.is_pronoun and anaphor.word != "them" else 0.4
        return max(scores, key=scores.__getitem__, default=None)

    def _person(self, pronoun: Anaphor, mention: Mention) -> Chain | None:
        ahead = {chain: (name, 1) for name, chain in self._names[mention.sentence].items()}
        known = ahead | {chain: self._latest[chain] for chain in self._salience}
        rivals = {
            chain: Rival(
                last,
                self._sentences[last.sentence],
                self._salience.get(chain, 0),
                count,
                chain is self._subject,
                chain is self._topic,
                chain.sex is not None,
            )
            for chain, (last, count) in known.items()
            if _agrees(pronoun, chain)
        }
        if len(rivals) < 2:
            return next((chain for chain in rivals if chain in self._salience or pronoun.first), None)
        described = features_of(pronoun, self._sentences[mention.sentence], mention.sentence, list(rivals.values()))
        return self.choose(mention, list(rivals), described)


def _agrees(anaphor: Anaphor, chain: Chain) -> bool:
    return chain.type == anaphor.type and (chain.sex is None or SEX_OF_WORD.get(anaphor.word, chain.sex) == chain.sex)


def _is_byline(sentence: Sentence) -> bool:
    return sentence.words[0].lower() == "by" and not sentence.is_prose and len(sentence.words) < 12


def _speaks(sentence: Sentence, mention: Mention) -> bool:
    return not SAYING.isdisjoint(sentence.words[max(0, mention.first - 1) : mention.stop + 1])


def _can_be_subject(sentence: Sentence, mention: Mention) -> bool:
    if mention.kind == "pronoun":
        return sentence.words[mention.first].lower() in SUBJECT_PRONOUNS
    before = [
        word for word in map(str.lower, sentence.words[max(0, mention.first - 2) : mention.first]) if word != "the"
    ]
    following = sentence.words[mention.stop : mention.stop + 1]
    modifies = bool(following) and (following[0] in ("'s", "’s", "-") or following[0][0].isupper())
    return not modifies and PREPOSITIONS.isdisjoint(before[-1:])
