import pytest
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaModel

from slotfill.classification.tagger import Tagger, View
from slotfill.classification.transformer import FILE
from slotfill.core.records import Document
from slotfill.core.settings import Settings
from slotfill.core.slots import SLOTS
from slotfill.neural.pieces import Pieces
from slotfill.neural.runtime import load_network
from slotfill.training import lessons
from slotfill.training.distillation import distil
from slotfill.training.examples import examples_of
from slotfill.training.records import Entity, Label, Record
from slotfill.training.teacher import Teacher, load_teacher, train_teacher

SETTINGS = Settings(precision="float32")


@pytest.fixture(scope="module")
def toy_roberta(tmp_path_factory, stories):
    folder, pieces = tmp_path_factory.mktemp("roberta"), ByteLevelBPETokenizer()
    pieces.train_from_iterator([story.text for story in stories], special_tokens=["<s>", "<pad>", "</s>", "<unk>"])
    special = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **special).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    RobertaModel(RobertaConfig(vocab_size=pieces.get_vocab_size(), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def passages(stories):
    return list(lessons.passages_in(stories, SETTINGS))


def test_a_document_is_read_for_its_full_names_alone():
    text = "Ines Varga runs Norvik Marine in Bergen. Varga is married to Tomas Lindqvist."
    found = {(query.name, query.type) for query, _ in lessons.passages_in([Document("d", text)], SETTINGS)}
    assert found == {("Ines Varga", "PER"), ("Norvik Marine", "ORG"), ("Tomas Lindqvist", "PER")}


def test_the_teacher_scores_a_passage_the_same_in_any_batch(toy_roberta, passages):
    teacher, tagger = Teacher(toy_roberta).eval(), load_network(Tagger, FILE, SETTINGS)
    for pair, lesson in zip(passages, lessons.lessons_of(passages, teacher, tagger), strict=True):
        assert lesson.logits.shape == (sum(len(sentence.words) for sentence in pair[1].sentences), len(SLOTS) + 1)
        assert lesson.logits == pytest.approx(lessons.lessons_of([pair], teacher, tagger)[0].logits, abs=0.02)


def test_the_teacher_learns_a_label(toy_roberta, tmp_path, monkeypatch):
    monkeypatch.setattr(lessons, "TEACHER_SHARE", 1.0)
    record = Record("r", "Ann Roe, 54, left.", (Entity("Ann Roe", "PER", fills=(Label("per:age", 9, 11),)),))
    (example,) = examples_of([record], SETTINGS)
    train_teacher([example], tmp_path, SETTINGS, epochs=150, model=toy_roberta)
    teacher = load_teacher(Settings(model=tmp_path, precision="float32"))
    (lesson,) = lessons.lessons_of([(example.query, example.passage)], teacher, load_network(Tagger, FILE, SETTINGS))
    ages = lesson.logits[:, list(SLOTS).index("per:age")]
    assert example.passage.sentences[0].words[ages.argmax()] == "54"


def test_a_student_is_smaller_and_follows_its_lessons(toy_roberta, passages, tmp_path):
    tagger, slot = load_network(Tagger, FILE, SETTINGS), list(SLOTS).index("per:religion")
    (lesson,) = lessons.lessons_of(passages[:1], Teacher(toy_roberta).eval(), tagger)
    lesson.logits[:, slot] = 5
    distil([lesson], tmp_path, SETTINGS, epochs=20, heads=2, dropped=(1, 2, 6))
    student = load_network(Tagger, FILE, Settings(model=tmp_path, precision="float32"))
    assert (student.config["layers"], student.heads) == (tagger.config["layers"] - 3, 2)
    inputs = [Pieces.of(lesson.sentences)], [View(0, 0, lesson.features)]
    assert tagger(*inputs)[0][:, slot].max() < 0 < student(*inputs)[0][:, slot].min()
    assert [file.name for file in tmp_path.iterdir()] == [FILE]
