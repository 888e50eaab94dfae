"""Sentences and tokens, with offsets into the user's text."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from slotfill.core.passages import Sentence
from slotfill.core.records import Document

MOST_CHARACTERS = 900  # a longer sentence is cut at a space
WIDEST_WRAP = 132  # longer lines were not hard-wrapped

# Abbreviations that stand before a name or number, and those that may also end a sentence.
_LEADING = """Mr Mrs Ms Mx Messrs Dr Prof Rev Fr Hon St Ste Mt Ft Gen Col Lt Sgt Capt Cpl Pvt Pfc Spc Maj Adm Cmdr Brig
    Det Supt Insp Gov Sen Rep Pres Atty Amb Msgr Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Vol vs approx ca"""
_TRAILING = """Inc Corp Co Cos Ltd Bros Pty Pte Jr Sr Esq Dept Univ Assn Ave Blvd Rd Ala Ariz Ark Calif Colo Conn Del
    Fla Ga Ill Ind Kan Ky La Md Mass Mich Minn Miss Mo Mont Neb Nev Okla Ore Pa Tenn Tex Va Vt Wash Wis Wyo Ont etc"""
_ABBREVIATIONS = {form for word in (_LEADING + " " + _TRAILING).split() for form in (word, word.upper())} - {"CA", "VS"}
_NEVER_LAST = set(_LEADING.lower().split())
_OPENERS = re.compile(
    r"""["“(]?(?:The|He|She|It|They|We|I|His|Her|Its|Their|Our|This|That|These|There|An?|In|On|At|As|But|After|Before
    |When|While|Since|From|For|By|During|However|Born|Founded|Both|Mr|Mrs|Ms|Dr)\b(?<![AI](?=\.))""",
    re.X,
)
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]|[A-Z]|[bcdv]")
_GAP = re.compile(r"""([.?!…]["”’')\]]*)(\s+)|\n\s*""")
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"\S*")
_LIST_ITEM = re.compile(r"[-*•–]\s|[A-Z][A-Za-z ]{1,20}:\s")
_LINE = re.compile(r"[^\r\n]+")
_PROSE_ENDING = re.compile(
    r"""(?:[.?!,]["”’')]*(?:\[\w+\])*|(?:said|says|wrote|added):|\b(?:the|of|and|a|in|by|to|at|for))\s*$"""
)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")

_HEADER = r"<(DOCID|DOCTYPE|DATETIME|POSTER|POSTDATE)\b[^<>]*>[^<]*"
_TAG = re.compile(_HEADER + r"""|</?([A-Za-z]\w*)[^<>]*>""", re.I)
_INLINE_TAGS = {"a", "b", "i", "em", "strong", "img"}


def _token_pattern(letter: str, ampersand: str) -> re.Pattern[str]:
    abbreviations = "|".join(sorted(_ABBREVIATIONS))
    return re.compile(
        rf"""(?=\S) (?: [A-Za-z]+(?=[ ,])  # short cuts for spaces and for most words
        | (?:https?://|www\.)[^\s<>"]*[\w/]
        | (?=[\w-]{{1,63}}\.[a-z]) (?:[\w-]{{1,63}}\.){{1,4}} (?:com|org|net|edu|gov|io|info|co\.\w\w|org\.\w\w)\b
        | (?=\w{{1,6}}\.) (?: (?:[A-Za-z][a-z]?\.){{2,6}}(?!\w) | [A-Z]\.(?!\s*$) | (?:{abbreviations})\. )
        | \d+(?:[.,:]\d+)+
        | ['’](?:[sS]|re|ve|ll|d|m)\b | n['’]t\b | [A-Za-z]{{1,6}}(?=n['’]t\b)
        | {letter}+ (?: (?:{ampersand}|['’](?!(?:[sS]|re|ve|ll|d|m)\b)) {letter}+ )*
        | {ampersand} | &\#?\w{{1,8}}; | -- | \.\.\. | [^\s\ufeff\u200b] )""",
        re.X,
    )


_LETTER = r"[\w\u0300-\u036f\u00ad]"
_PLAIN_TOKEN = _token_pattern(_LETTER, "&")
_MARKUP_TOKEN = _token_pattern(rf"(?:{_LETTER}|&[A-Za-z](?:acute|grave|uml|circ|tilde|cedil|ring|slash);)", "&amp;")


def readable(document: Document) -> str:
    """The document's text with any tags blanked out, so that offsets stay as they are."""

    def blank(tag: re.Match[str]) -> str:
        return ("" if (tag[2] or "").lower() in _INLINE_TAGS else "\n\n").ljust(len(tag[0]))

    return _TAG.sub(blank, document.text) if document.markup else document.text


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. Hard-wrapping a text does not move them."""
    width = max((len(line.strip()) for line in _LINE.findall(text)), default=0)
    cuts = {*_list_lines(text), *(gap.end() for gap in _GAP.finditer(text) if _ends_sentence(text, gap, width))}
    return [span for start, end in pairwise([0, *sorted(cuts), len(text)]) for span in _trimmed(text, start, end)]


def _list_lines(text: str) -> Iterator[int]:
    """Where the lines start of each block that shows no sign of wrapped prose, such as one person a line."""
    for start, end in pairwise([0, *(blank.end() for blank in _BLANK_LINE.finditer(text)), len(text)]):
        lines = list(_LINE.finditer(text, start, end))
        if not any(line[0].lstrip()[:1].islower() or _PROSE_ENDING.search(line[0][-24:]) for line in lines):
            yield from (line.start() for line in lines)


def _ends_sentence(text: str, gap: re.Match[str], width: int) -> bool:
    following = text[gap.end() : gap.end() + 1]
    if _BLANK_LINE.search(gap[0]):
        return True
    if following.islower():
        return False
    if "\n" in gap[0] and _ends_line(text, gap, width):
        return True
    word = _LAST_WORD.findall(text, max(0, gap.start() - 12), gap.start())[0]
    if gap[1] != "." and not (gap[1] in ('."', ".”") and _INITIALS.fullmatch(word)):  # as in Ann "A. J." Roe
        return gap[1] is not None and following not in ",;("
    if word in _ABBREVIATIONS or _INITIALS.fullmatch(word):
        return word.lower() not in _NEVER_LAST and bool(_OPENERS.match(text, gap.end()))
    return not (word == "No" and following.isdigit())


def _ends_line(text: str, gap: re.Match[str], width: int) -> bool:
    """Whether the writer meant this line break, as after a heading: the next word would have fitted."""
    end = gap.start() + len(gap[1] or "")
    line = text[max(0, end - 2 * WIDEST_WRAP) : end].rpartition("\n")[2].strip()
    if _LIST_ITEM.match(text, gap.end()) and (width > WIDEST_WRAP or _LIST_ITEM.match(line) or line.endswith(":")):
        return True
    if line.endswith((",", " the", " of", " and", " a", " in", " by", " to", " at", " for")):
        return False
    word = _NEXT_WORD.findall(text, gap.end(), gap.end() + 40)[0]
    return len(line) + 1 + len(word) <= 0.85 * width or len(line) > WIDEST_WRAP


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        stop = end
        if end - start > MOST_CHARACTERS:
            limit = start + MOST_CHARACTERS
            stop = max(text.rfind(space, start + MOST_CHARACTERS // 2, limit) for space in " \n") + 1 or limit
        part = text[start:stop]
        if body := part.strip():
            first = start + len(part) - len(part.lstrip())
            yield first, first + len(body)
        start = stop


def tokenise(text: str, markup: bool = False) -> Sentence:
    """One sentence of `readable` text as tokens."""
    tokens = list((_MARKUP_TOKEN if markup else _PLAIN_TOKEN).finditer(text))
    words = tuple([(html.unescape(token[0]) or token[0]) if markup else token[0] for token in tokens])
    return Sentence(0, text, words, tuple(map(re.Match.start, tokens)), tuple(map(re.Match.end, tokens)))
