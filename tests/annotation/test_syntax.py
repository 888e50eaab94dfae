from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slotfill.annotation.segments import tokenise
from slotfill.annotation.stage import Annotation
from slotfill.annotation.syntax import Parser
from slotfill.annotation.tetratags import best_sides, bracketed, tetratags
from slotfill.core.errors import InputError
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options, Settings
from slotfill.core.trees import read_trees

LEAVES = st.sampled_from(["(NN cat)", "(VBD sat)", "(-LRB- -LRB-)"])
PHRASES = st.recursive(
    LEAVES,
    lambda below: st.builds(
        lambda label, children: f"({label} {' '.join(children)})",
        st.sampled_from(["NP", "VP", "S"]),
        st.lists(below, min_size=1, max_size=4),
    ),
    max_leaves=15,
)


@pytest.fixture(scope="module")
def parser():
    return Parser(Settings(precision="float32"))


def phrases(sentence):
    (tree,) = read_trees(sentence.tree, "")
    return {(label, sentence.clean(*span)) for label, *span in zip(tree.labels, tree.firsts, tree.stops)}


def test_a_plain_sentence_gets_its_tags_and_phrases(parser):
    (sentence,) = parser.parse([tokenise("Ines Varga founded the company in Bergen.")])
    assert sentence.tags == ("NNP", "NNP", "VBD", "DT", "NN", "IN", "NNP", ".")
    assert {("NP", "Ines Varga"), ("PP", "in Bergen"), ("VP", "founded the company in Bergen")} <= phrases(sentence)


def assert_well_formed(sentence):
    (tree,) = read_trees(sentence.tree, "")
    assert (tree.labels[0], tuple(tree.tags)) == ("ROOT", sentence.tags)
    assert len(tree.words) == len(sentence.words)


@settings(max_examples=25)
@given(st.lists(st.text() | st.text("()[] a.,-"), max_size=4))
def test_any_text_gets_a_well_formed_tree(parser, texts):
    for sentence in parser.parse(list(map(tokenise, texts))):
        if sentence.words:
            assert_well_formed(sentence)


def test_a_sentence_longer_than_the_encoder_gets_a_tree(parser):
    assert_well_formed(*parser.parse([tokenise("( a , " * 200)]))


def test_the_batch_and_the_cache_change_nothing(parser):
    sentences = [tokenise(text) for text in ("He left.", "The firm that she ran for years was sold.", "He left.")]
    alone = Parser(Settings(precision="float32"))
    assert parser.parse(sentences) == [alone.parse([sentence])[0] for sentence in sentences]


def test_annotation_parses_only_when_asked():
    annotation, pairs = Annotation(Settings()), [(Query("q", "Ann Roe", "PER"), Document("d", "Ann Roe left."))]
    for needs in [("tags", "trees"), ()]:
        (sentence,) = annotation.annotate(pairs, Options(needs=needs))[0].passages[0].sentences
        assert bool(sentence.tags) == bool(sentence.tree) == bool(needs)


@given(st.lists(PHRASES, min_size=1, max_size=3))
def test_tetratags_give_the_tree_back(children):
    text = f"(ROOT {' '.join(children)})"
    (tree,) = read_trees(text, "")
    assert bracketed(tree.words, tree.tags, tetratags(tree)) == text


def makes_a_tree(sides):
    depths = np.cumsum([-right if position % 2 else 1 - right for position, right in enumerate(sides)])
    return depths.min() >= 1 and depths[-1] == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_decoder_finds_the_best_tree(seed):
    lengths = [9, 1, 3, 7]
    gains = np.random.default_rng(seed).normal(size=(4, 9))
    for own, sides, length in zip(gains, best_sides(gains, lengths), lengths):
        best = max(filter(makes_a_tree, product((0, 1), repeat=length)), key=lambda choice: own[:length] @ choice)
        assert tuple(sides[:length]) == best


@pytest.mark.parametrize(
    "broken, cause",
    [
        ("(S (NP (NN cat)\n(VP (VBD sat))", "never closed"),
        ("(S (NN cat)))", "'\\)' is out of place"),
        ("(S (NN cat) sat down)", "'sat' is out of place"),
        ("(S (NP ) (NN cat))", "has no words"),
    ],
)
def test_a_malformed_tree_is_placed(broken, cause):
    with pytest.raises(InputError, match=f"trees.ptb, line 3: malformed tree: .*{cause}"):
        list(read_trees(f"( (S (NN dog)) )\r\n\r\n{broken}", "trees.ptb"))
