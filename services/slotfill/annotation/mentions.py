"""Marks the special mentions: those of the query's entity."""

from slotfill.annotation.anaphors import anaphors
from slotfill.annotation.anchors import names_query
from slotfill.annotation.lexicon import HE, SEX_OF_WORD, SHE, THEY, WE, given_names
from slotfill.annotation.protocol import Analysis
from slotfill.core.names import is_acronym, name_words, person_name
from slotfill.core.passages import Mention
from slotfill.core.records import Query

# Sentences after a mention in which an anaphor that was linked elsewhere may yet be the entity's.
DOUBT_REACH = {"PER": 2, "ORG": 1}


def special_mentions(query: Query, analysis: Analysis, offset: int | None = None) -> list[Mention]:
    """The chains that name the entity in full; a document that only shares a word with the name has none."""
    anchors = {
        (index, name.first): Mention(index, name.first, name.stop, "name")
        for index, sentence in enumerate(analysis.sentences)
        for name in sentence.names
        if names_query(sentence, name, query)
    }
    if offset is not None:  # the query points at one of them
        spans = {key: analysis.sentences[m.sentence].offsets(m.first, m.stop) for key, m in anchors.items()}
        anchors = {key: anchors[key] for key, (start, end) in spans.items() if start <= offset < end} or anchors
    found = dict(anchors)
    for chain in analysis.chains:
        if any((mention.sentence, mention.first) in anchors for mention in chain):
            found = {(mention.sentence, mention.first): mention for mention in chain} | found
    doubtful = {(m.sentence, m.first): m for m in _possible(query, analysis, list(found.values()))}
    return [mention for _, mention in sorted((doubtful | found).items())]


def _possible(query: Query, analysis: Analysis, mentions: list[Mention]) -> list[Mention]:
    """What the sieve gave to others but may have got wrong. The classifier, which reads the passage, decides."""
    near = {mention.sentence + step for mention in mentions for step in range(DOUBT_REACH[query.type] + 1)}
    person = person_name(query.name)
    sex = given_names().get((*person.given, person.surname)[0])
    used = {analysis.sentences[m.sentence].words[m.first].lower() for m in mentions if m.kind == "pronoun"}
    barred = frozenset(word for word in HE | SHE if sex and SEX_OF_WORD[word] != sex) - used
    if query.type == "ORG":
        barred = THEY | WE
    possible = []
    for index in near.intersection(range(len(analysis.sentences))):
        sentence = analysis.sentences[index]
        spans = [
            (anaphor.first, anaphor.stop)
            for anaphor in anaphors(sentence)
            if anaphor.word not in barred and (anaphor.type == query.type or anaphor.word in ("they", "their"))
        ]
        spans += [
            (name.first, name.stop)
            for name in sentence.names
            if _is_part(name_words(sentence.clean(name.first, name.stop)), name_words(query.name))
        ]
        possible += [Mention(index, first, stop, "possible") for first, stop in spans]
    return possible


def _is_part(words: tuple[str, ...], whole: tuple[str, ...]) -> bool:
    return bool(words) and f" {' '.join(words)} " in f" {' '.join(whole)} "


def paper_mentions(query: Query, analysis: Analysis) -> list[Mention]:
    """The paper's rule: every chain with a mention that is the name, a part of it or its acronym."""
    found: dict[tuple[int, int], Mention] = {}
    for chain in analysis.chains:
        texts = [analysis.sentences[m.sentence].clean(m.first, m.stop) for m in chain if m.kind == "name"]
        if any(
            _is_part(name_words(text), name_words(name)) or is_acronym(text, name)
            for text in texts
            for name in query.names
        ):
            found |= {(mention.sentence, mention.first): mention for mention in chain}
    return [mention for _, mention in sorted(found.items())]
