"""Which sentences hold direct speech, which may run over several."""

import re
from collections.abc import Sequence

from slotfill.core.passages import Sentence

LONGEST = 8  # sentences
_MARK = re.compile("""["“”‘’']""")
_OPENING = re.compile(r"""(?<![^\s(\[:—])(?:["“]|[‘'](?=[A-Z]))(?=\S)""")
_CLOSING = re.compile(r"""(?<=\S)["”](?!\w)|(?<=[.,?!])[’']""")


def quotation_ends(sentences: Sequence[Sentence]) -> dict[int, int]:
    """For each sentence that is wholly or partly in quotation marks, the sentence in which they close."""
    ends: dict[int, int] = {}
    opened = None
    for index, sentence in enumerate(sentences):
        opening = closing = -1
        for at in map(re.Match.start, _MARK.finditer(sentence.text)):
            opening = at if _OPENING.match(sentence.text, at) else opening
            closing = at if _CLOSING.match(sentence.text, at) else closing
        if max(opening, closing) >= 0:
            first = opened if opened is not None and index - opened < LONGEST else index
            ends |= dict.fromkeys(range(first, index + 1), index)
            opened = index if opening > closing else None
    return ends
