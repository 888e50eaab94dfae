"""Coreference, second sieve: each pronoun and description joins the most salient chain that agrees with it."""

from collections import defaultdict
from collections.abc import Sequence

from slotfill.annotation.anaphors import Anaphor, anaphors
from slotfill.annotation.chains import Chain, name_chains
from slotfill.annotation.lexicon import SEX_OF_WORD, SPEAKER, SUBJECT_PRONOUNS, WE
from slotfill.core.names import name_words, word_set
from slotfill.core.passages import Mention, Sentence

FADING = 0.5  # of a chain's salience, from one sentence to the next
FORGOTTEN = 0.03
HEADER = 250  # characters of tags that may stand before the first sentence
_PREPOSITIONS = word_set("of to with by for from at in on against under about like including than as between")
_SAYING = word_set("said says told added wrote explained recalled")


def resolve(sentences: Sequence[Sentence]) -> tuple[tuple[Mention, ...], ...]:
    """The coreference chains of a document's sentences."""
    chains = name_chains(sentences)
    names: dict[int, list[tuple[Mention, Chain]]] = defaultdict(list)
    for chain in chains:
        for mention in chain.mentions:
            names[mention.sentence].append((mention, chain))
    # A page under a heading, or an article that opens with a name, is about that entity.
    topic = next((chain for mention, chain in sorted(names[0], key=lambda n: n[0].first) if mention.first < 2), None)
    topic = topic if topic and sentences[0].start < HEADER else None
    salience: dict[Chain, float] = {}
    for index, sentence in enumerate(sentences):
        salience = {chain: weight * FADING for chain, weight in salience.items() if weight > FORGOTTEN}
        if topic:
            salience[topic] = salience.get(topic, 0) + 0.15
        _resolve_sentence(sentence, index, names[index], salience, topic)
    return tuple(tuple(sorted(chain.mentions, key=lambda m: (m.sentence, m.first))) for chain in chains)


def _resolve_sentence(
    sentence: Sentence,
    index: int,
    names: list[tuple[Mention, Chain]],
    salience: dict[Chain, float],
    topic: Chain | None,
) -> None:
    events: list[tuple[Mention, Chain] | Anaphor] = [*names, *anaphors(sentence)]
    events.sort(key=lambda event: event.first if isinstance(event, Anaphor) else event[0].first)
    subject: Chain | None = None
    for event in events:
        if isinstance(event, Anaphor):
            if not (antecedent := _antecedent(event, sentence, names, salience, topic, subject)):
                continue
            mention, chain = (
                Mention(index, event.first, event.stop, "pronoun" if event.is_pronoun else "description"),
                antecedent,
            )
            chain.mentions.append(mention)
            chain.sex = chain.sex or SEX_OF_WORD.get(event.word)
        else:
            mention, chain = event
        weight = 0.35
        if subject is None and _can_be_subject(sentence, mention):
            subject, weight = chain, 1.2
        elif mention.kind != "name" or (mention.first and sentence.words[mention.first - 1] in _SAYING):
            weight = 0.7
        salience[chain] = salience.get(chain, 0) + weight


def _can_be_subject(sentence: Sentence, mention: Mention) -> bool:
    if mention.kind == "pronoun":
        return sentence.words[mention.first].lower() in SUBJECT_PRONOUNS
    before = [
        word.lower() for word in sentence.words[max(0, mention.first - 2) : mention.first] if word.lower() != "the"
    ]
    following = sentence.words[mention.stop : mention.stop + 1]
    modifies = bool(following) and (following[0] in ("'s", "’s", "-") or following[0][0].isupper())
    return not modifies and not _PREPOSITIONS.intersection(before[-1:])


def _antecedent(
    anaphor: Anaphor,
    sentence: Sentence,
    names: list[tuple[Mention, Chain]],
    salience: dict[Chain, float],
    topic: Chain | None,
    subject: Chain | None,
) -> Chain | None:
    sex = SEX_OF_WORD.get(anaphor.word)

    def agrees(chain: Chain) -> bool:
        return chain.type == anaphor.type and not (sex and chain.sex and sex != chain.sex)

    if anaphor.word in SPEAKER | WE:
        if not any(mark in sentence.text for mark in '"“”'):
            return topic if topic and agrees(topic) else None
        speakers = (c for m, c in names if _SAYING.intersection(sentence.words[max(0, m.first - 1) : m.stop + 1]))
        if speaker := next(filter(agrees, speakers), None):
            return speaker
    scores = {
        chain: weight * (1 if sex is None or chain.sex else 0.8) for chain, weight in salience.items() if agrees(chain)
    }
    if not anaphor.is_pronoun:
        for chain in scores:
            scores[chain] *= 3 if any(anaphor.word in name_words(spelling) for spelling in chain.spellings) else 1
    if subject in scores:
        # "Roe thanked him" and "Norvik bought the firm" speak of someone else.
        reflexive = anaphor.is_pronoun and anaphor.word not in ("him", "them")
        scores[subject] *= 2 if reflexive else 0.4
    elif subject is None and anaphor.first and anaphor.word in ("his", "her", "its"):
        # "In her memoir, Roe says"
        ahead = (c for m, c in names if m.first > anaphor.first and sentence.words[m.first - 1] == ",")
        if not scores and (chain_ahead := next(filter(agrees, ahead), None)):
            return chain_ahead
    return max(scores, key=scores.__getitem__, default=None)
