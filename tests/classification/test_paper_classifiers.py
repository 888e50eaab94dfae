import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from slotfill.annotation.segments import tokenise
from slotfill.annotation.stage import Annotation
from slotfill.classification import features
from slotfill.classification.cnn import Cnn
from slotfill.classification.convolution import EDGE_VALUE, MARK_VALUES, Convolution
from slotfill.classification.descriptors import TYPE_NUMBERS, descriptors, tag_numbers
from slotfill.classification.logreg import Logreg
from slotfill.classification.marked import Marked, marked_sentences, runs
from slotfill.client import fill
from slotfill.core.errors import InputError, SetupError
from slotfill.core.settings import SHIPPED_MODELS, Options, Settings
from slotfill.core.trees import read_trees

EXAMPLE = Path(__file__).parents[2] / "examples" / "appositives"
SHORT = "(ROOT (S (NP (NNP Roe)) (VP (VBD ran) (NP (DT the) (NN firm)))))"
LONG = "(ROOT (S (NP (NP (NNP Ann) (NNP Roe)) (, ,) (NP (CD 54))) (VP (VBD ran) (PP (IN to) (NP (DT the) (NN firm))))))"


def parsed(brackets):
    (tree,) = read_trees(brackets, "")
    return replace(tokenise(" ".join(tree.words)), tags=tuple(tree.tags), tree=brackets)


@pytest.fixture(scope="module")
def passages(stories, queries):
    pairs = [(query, story) for query in queries for story in stories]
    readings = Annotation(Settings()).annotate(pairs, Options(needs=Cnn.requires))
    return [(reading.query, passage) for reading in readings for passage in reading.passages]


def test_descriptors_go_up_to_the_pivot_and_down_to_the_node():
    names = {number: label for label, number in TYPE_NUMBERS.items()}
    from_the = [(names[node], names[pivot], up, down) for node, pivot, up, down in descriptors(parsed(SHORT))[2]]
    assert from_the == [
        ("ROOT", "ROOT", 4, 0), ("S", "S", 3, 0), ("NP", "S", 3, 1), ("NNP", "S", 3, 2), ("VP", "VP", 2, 0),
        ("VBD", "VP", 2, 1), ("NP", "NP", 1, 0), ("DT", "DT", 0, 0), ("NN", "NP", 1, 1),
    ]  # fmt: skip


@pytest.mark.parametrize("tree, cause", [(LONG, "8 leaves for 4 words"), ("", "0 leaves"), ("(S (NP", "malformed")])
def test_a_tree_that_does_not_fit_its_sentence_is_refused(tree, cause):
    with pytest.raises(InputError, match=cause):
        descriptors(replace(parsed(SHORT), tree=tree))


def test_a_word_has_each_group_of_features_once_in_a_unit_vector():
    rows = features.word_features(Marked("PER", parsed(SHORT), "SOOO"), {"roe": 1, "ran": 2})
    own = rows[0][rows[0] != features.NO_FEATURE]
    # Four of its own, nine nodes, "ran" and NIL alone, and three words by position.
    assert np.bincount(own >> 48).tolist() == [0, 1, 1, 1, 1, 9, 2, 3]
    vectors = features.unit_vectors([rows], np.sort(own)).toarray()
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert vectors[0].all() and not vectors[1].all()


def test_a_run_scores_the_mean_of_its_words():
    scores = np.array([[0.5, 0], [0.75, 0], [0, 0], [0.25, 1]])
    assert list(runs(scores, 0.2)) == [(0, 0, 2, 0.625), (0, 3, 4, 0.25), (1, 3, 4, 1)]


def published_network(network, marked, slot):
    """One slot's network on one sentence, written as the paper describes it."""
    layers, sentence = network.networks["PER"], marked.sentence
    tree, hidden, output = (slice(slot * width, (slot + 1) * width) for width in (15, 30, 2))
    inputs = []
    for word, tag, mark, nodes in zip(sentence.words, tag_numbers(sentence), marked.marks, descriptors(sentence)):
        node_inputs = [
            torch.cat(
                [network.node_types.weight[node], network.pivot_types.weight[pivot], torch.tensor(path) * EDGE_VALUE]
            )
            for node, pivot, *path in nodes.tolist()
        ]
        known = network.config["words"]
        vector = network.words.weight[known.index(word.lower()) if word.lower() in known else -1]
        flags = torch.tensor([word[0].isupper(), MARK_VALUES[mark]])
        tree_vector = layers.tree(torch.stack(node_inputs))[:, tree].amax(0)
        inputs.append(torch.cat([vector, network.tags.weight[tag], flags, tree_vector]))
    kernel = torch.cat([layers.over_words.weight[hidden], layers.over_trees.weight[hidden]], 1)
    assert kernel.shape == (30, 73, 5)
    states = torch.conv1d(torch.stack(inputs).T, kernel, layers.over_words.bias[hidden], padding=2).sigmoid()
    return (states.T @ layers.output.weight[output, :, 0].T + layers.output.bias[output]).log_softmax(1)


def test_the_batched_pass_is_the_published_network_for_each_slot():
    torch.manual_seed(0)
    network = Convolution({"PER": ["per:age", "per:title", "per:spouse"]}, ["roe", "the"])
    batch = [
        Marked("PER", parsed(tree), marks) for tree, marks in [(SHORT, "SOOO"), (LONG, "BEOOOOOO"), (SHORT, "OOBE")]
    ]
    batched = network(batch)
    one_by_one = torch.stack([torch.cat([published_network(network, m, slot) for m in batch]) for slot in range(3)], 1)
    torch.testing.assert_close(batched, one_by_one)
    gradients = [
        torch.autograd.grad(scores.sum(), network.networks["PER"].tree.weight) for scores in (batched, one_by_one)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("classifier", ["logreg", "cnn"])
def test_the_shipped_models_find_plain_facts(story_index, queries, classifier, preset):
    answers = fill(queries, index=story_index, classifier=classifier, preset=preset)
    found = {(answer.query.id, fact.slot, fact.value) for answer in answers for fact in answer.fills}
    assert {
        ("varga", "per:age", "58"),
        ("varga", "per:city_of_birth", "Szeged"),
        ("norvik", "org:city_of_headquarters", "Bergen"),
        ("norvik", "org:date_founded", "1952-XX-XX"),
    } <= found


@pytest.mark.parametrize("kind", [Logreg, Cnn])
def test_candidates_do_not_depend_on_the_batch(passages, kind):
    classifier = kind(Settings(precision="float32"))
    assert classifier.classify([]) == []
    for pair, together in zip(passages, classifier.classify(passages)):
        (alone,) = classifier.classify([pair])
        assert [replace(c, score=pytest.approx(c.score, abs=1e-5)) for c in alone] == together
        assert all(candidate.slot.startswith(pair[0].type.lower()) for candidate in alone)


@pytest.mark.parametrize(
    "settings",
    [
        Settings(device="cpu", precision="bfloat16"),
        Settings(device="cpu", precision="float16"),
        pytest.param(Settings(device="cuda"), marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
    ],
)
def test_other_precisions_and_devices_agree(passages, settings):
    sentences = [marked for pair in passages if pair[0].type == "PER" for marked in marked_sentences(*pair).values()]
    exact = Cnn(Settings(device="cpu", precision="float32")).score(sentences)
    assert np.vstack(Cnn(settings).score(sentences)) == pytest.approx(np.vstack(exact), abs=0.06)


@pytest.mark.parametrize("kind, other", [(Logreg, Cnn), (Cnn, Logreg)])
def test_another_model_under_the_name_is_refused(tmp_path, passages, kind, other):
    (tmp_path / kind.files[0]).symlink_to(SHIPPED_MODELS / other.files[0])
    with pytest.raises(SetupError, match="another kind of model"):
        kind(Settings(model=tmp_path)).classify(passages)


@pytest.mark.parametrize("name", ["appositives:Appositives", "appositives"])
def test_the_example_plugs_in_by_class_and_by_entry_point(tmp_path, monkeypatch, story_index, name):
    ((group, points),) = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"].items()
    installed = tmp_path / "appositives-0.1.0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: appositives\nVersion: 0.1.0\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\n" + "".join(f"{k} = {v}\n" for k, v in points.items()))
    monkeypatch.setattr(sys, "path", [str(EXAMPLE), str(tmp_path), *sys.path])
    (answer,) = fill(["Anders Holt"], type="person", index=story_index, classifier=name)
    assert [(fact.slot, fact.value) for fact in answer.fills] == [("per:title", "painter")]
