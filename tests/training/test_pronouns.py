from slotfill.annotation.pronouns import load_pronoun_weights
from slotfill.core.settings import Settings
from slotfill.training.given_names import count_given_names
from slotfill.training.pronouns import Coreferent, accuracy, choices_of, train_pronouns


def test_the_ranker_learns_what_its_examples_teach(tmp_path):
    text = "Peter Holt hired John Dahl. He was glad."
    taught = Coreferent(text, {text.index("He "): [(text.index("John"), text.index(". "))]})
    choices = choices_of([taught] * 5, Settings())
    assert accuracy(choices, load_pronoun_weights(Settings())) == 0
    train_pronouns(choices, tmp_path)
    assert accuracy(choices, load_pronoun_weights(Settings(model=tmp_path))) == 1


def test_given_names_are_counted_by_sex(tmp_path):
    count_given_names(["Zorin Holt said he left. Then came her daughter, Quilla."] * 3, tmp_path / "names.txt")
    assert (tmp_path / "names.txt").read_text() == "zorin\nquilla\n"
