import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotfill.annotation.segments import MOST_CHARACTERS, readable, sentence_spans, tokenise
from slotfill.core.records import Document

STORY = (
    "Dr. Ines M. Varga, 58, of St. Paul, Minn., joined Norvik Marine Inc. on Dec. 3. The U.S. Navy had hired "
    'Anders Holt Jr. of Harl & Finch Co. He said: "Why not?" Varga paid $1,200.50 to E. I. Dahl, who thanked '
    "Sigrid Lindqvist Berg, Tomas Lindqvist and Marta Holt."
)


def sentences(text):
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def test_abbreviations_end_a_sentence_only_before_an_opening_word():
    assert [sentence.split()[0] for sentence in sentences(STORY)] == ["Dr.", "The", "He", "Varga"]


def test_quoted_initials_do_not_end_a_sentence():
    assert sentences('Ines Marta "I. M." Varga paints. She is 58.') == [
        'Ines Marta "I. M." Varga paints.',
        "She is 58.",
    ]


@given(st.integers(30, 120), st.sampled_from(["\n", "\r\n"]))
def test_hard_wrapping_changes_nothing(width, line_end):
    assert sentences(line_end.join(textwrap.wrap(STORY, width))) == sentences(STORY)


@pytest.mark.parametrize(
    "lines",
    [
        ["Council thanks Ines Varga", "Anders Holt, a painter who lives by the harbour, brought the cake."],
        ["Born: 4 March 1961, Szeged", "Spouse: Tomas Lindqvist", "Employer: Norvik"],
        ["Ines Varga, President", "Tom Holt, Treasurer", "Luis Ortega, Secretary"],
    ],
)
def test_headings_and_fact_lines_stand_alone(lines):
    assert sentences("\n".join(lines)) == lines


@pytest.mark.parametrize("ending", [", said:", " was born.[1]"])
def test_wrapped_prose_is_no_list(ending):
    assert len(sentences(f"On Monday the chief executive of Norvik Marine, Ines\nVarga{ending}")) == 1


def test_tokens():
    assert tokenise("O'Hare's 34-year-old U.S. aide didn't see www.norvik.example.").words == (
        *(
            "O'Hare",
            "'s",
            "34",
            "-",
            "year",
            "-",
            "old",
            "U.S.",
            "aide",
            "did",
            "n't",
            "see",
            "www.norvik.example",
            ".",
        ),
    )


def test_markup_is_skipped_and_decoded_without_moving_offsets():
    document = Document("", "<DOC><DOCID> X1 </DOCID><P>Harl &amp; Finch left</P><P>Oslo</P></DOC>", markup=True)
    text = readable(document)
    (start, end), _ = sentence_spans(text)
    assert document.text[start:end] == "Harl &amp; Finch left"
    assert tokenise(text[start:end], markup=True).clean(0, 3) == "Harl & Finch"


@given(st.text(st.sampled_from("aAé😀 .\n\r'\"&<1-"), max_size=60), st.integers(1, 40))
def test_tokens_hold_every_character_once(part, repeats):
    text, words = part * repeats, []
    for start, end in sentence_spans(text):
        sentence = tokenise(text[start:end])
        assert end - start <= MOST_CHARACTERS
        assert sentence.words == tuple(sentence.quote(at, at + 1) for at in range(len(sentence.words)))
        words += sentence.words
    assert "".join(words) == "".join(text.split())


def test_an_entity_that_decodes_to_nothing_leaves_no_empty_word():
    assert tokenise("Roe &#11; left", markup=True).words == ("Roe", "&#11;", "left")
