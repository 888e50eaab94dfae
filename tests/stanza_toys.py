"""Toy English models, made by Stanza's own trainers from a few invented stories."""

import dataclasses
import hashlib
import json
import re
from contextlib import nullcontext
from itertools import product
from types import SimpleNamespace
from unittest.mock import patch

import torch

PEOPLE = [("Neda", "Marrow", "She"), ("Olaf", "Brinn", "He"), ("Ines", "Varga", "She")]
STORY = """
(ROOT (S (NP (NNP {0}) (NNP {1})) (VP (VBD was) (VP (VBN born) (PP (IN in) (NP (NNP {3}))))) (. .)))
(ROOT (S (NP (PRP {2})) (VP (VBZ runs) (NP (NNP Harl) (CC &) (NNP Finch))) (. .)))
(ROOT (S (NP (PRP It)) (VP (VBZ makes) (NP (NNS boats))) (. .)))"""
TREES = [STORY.format(*person, town).split("\n")[1:] for person, town in product(PEOPLE, ["Tarnwick", "Szeged"])]
STORIES = [[re.findall(r"\((\S+) ([^\s()]+)\)", tree) for tree in story] for story in TREES]
SENTENCES = [sentence for story in STORIES for sentence in story]
WORDS = sorted({word for sentence in SENTENCES for _, word in sentence})
ENTITIES = {"Tarnwick": "S-GPE", "Szeged": "S-GPE", "Harl": "B-ORG", "&": "I-ORG", "Finch": "E-ORG"}
ENTITIES |= {name: f"{place}-PERSON" for person in PEOPLE for name, place in zip(person, "BE")}
CHAINS = [[(0, 2), (7, 8)], [(9, 12), (13, 14)]]  # in every story


def make_models(folder, work):
    """Fills `folder` as Stanza's download would."""
    torch.manual_seed(0)
    vectors = folder / "en" / "pretrain" / "toy.pt"
    _vectors(vectors)
    (work / "gold.conllu").write_text("".join(map(_conllu, SENTENCES)))
    trainers = {
        "tokenize": _tokenizer,
        "pos": _tagger,
        "ner": _entities,
        "constituency": _parser,
        "coref": _coreference,
    }
    for name, train in trainers.items():
        train(f"--save_dir {folder}/en/{name} --save_name toy.pt --shorthand en_toy --cpu", work, vectors)
    listed = {
        name: {"toy": {"md5": hashlib.md5((folder / "en" / name / "toy.pt").read_bytes()).hexdigest()}}
        for name in [*trainers, "pretrain"]
    }
    for name in ("pos", "ner", "constituency"):
        listed[name]["toy"]["dependencies"] = [{"model": "pretrain", "package": "toy"}]
    default = dict.fromkeys(trainers.keys() - {"coref"}, "toy") | {"optional": {"coref": "toy"}}
    english = listed | {"lang_name": "English", "packages": {"default": default}}
    (folder / "resources.json").write_text(json.dumps({"en": english, "url": "toy/{lang}/{filename}"}))


def _vectors(path):
    from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab

    vocabulary = PretrainedWordVocab(sorted({word.lower() for word in WORDS}), lower=True)
    Pretrain(vocab=vocabulary, emb=torch.randn(len(vocabulary), 16)).save(str(path))


def _conllu(sentence):
    rows = (
        f"{at}\t{word}\t_\tX\t{tag}\t_\t{int(at > 1)}\t{'dep' if at > 1 else 'root'}\t_\t_\n"
        for at, (tag, word) in enumerate(sentence, 1)
    )
    return "".join(rows) + "\n"


def _tokenizer(common, work, _):
    from stanza.models import tokenizer

    texts, labels = [], []
    for story in STORIES:
        words = [word for sentence in story for _, word in sentence]
        spaced = [word if word == "." or not at else f" {word}" for at, word in enumerate(words)]
        texts.append("".join(spaced))
        labels.append("".join("2" if word == "." else "1".rjust(len(word), "0") for word in spaced))
    (work / "text").write_text("\n\n".join(texts) + "\n\n")
    (work / "labels").write_text("\n\n".join(labels) + "\n\n")
    (work / "mwt.json").write_text("[]")
    tokenizer.main(
        f"""{common} --lang en --txt_file {work}/text --label_file {work}/labels --dev_txt_file {work}/text
        --dev_label_file {work}/labels --dev_conll_gold {work}/gold.conllu --conll_file {work}/out.conllu
        --mwt_json_file {work}/mwt.json --steps 80 --eval_steps 80 --batch_size 6 --hidden_dim 16 --lr0 0.02
        --dropout 0 --unit_dropout 0.1 --feat_unit_dropout 0""".split()
    )


def _tagger(common, work, vectors):
    from stanza.models import tagger

    tagger.main(
        f"""{common} --lang en --train_file {work}/gold.conllu --eval_file {work}/gold.conllu --no_char
        --output_file {work}/out.conllu --wordvec_pretrain_file {vectors} --max_steps 40 --eval_interval 40 --lr 0.03
        --hidden_dim 16 --deep_biaff_hidden_dim 16 --composite_deep_biaff_hidden_dim 8 --num_layers 1 --dropout 0
        --word_dropout 0 --no_second_optim""".split()
    )


def _entities(common, work, vectors):
    from stanza.models import ner_tagger

    tagged = [[{"text": word, "ner": ENTITIES.get(word, "O")} for _, word in sentence] for sentence in SENTENCES]
    (work / "ner.json").write_text(json.dumps(tagged))
    ner_tagger.main(
        f"""{common} --train_file {work}/ner.json --eval_file {work}/ner.json --wordvec_pretrain_file {vectors}
        --max_steps 40 --eval_interval 40 --no_char --word_emb_dim 16 --hidden_dim 16 --optim adam --lr 0.03
        --dropout 0""".split()
    )


def _parser(common, work, vectors):
    from stanza.models import constituency_parser

    (work / "trees").write_text("\n".join(tree for story in TREES for tree in story))
    scores = iter(range(100))  # the real evaluator needs CoreNLP; with this one the last epoch is the best
    evaluator = SimpleNamespace(process=lambda _: SimpleNamespace(f1=next(scores), treeF1=[], HasField=lambda _: False))
    with patch("stanza.models.constituency.parser_training.EvaluateParser", lambda kbest: nullcontext(evaluator)):
        constituency_parser.main(
            f"""{common} --lang en --train_file {work}/trees --eval_file {work}/trees --wordvec_pretrain_file {vectors}
            --no_retag --no_multistage --no_checkpoint --epochs 2 --epoch_size 60 --train_batch_size 4 --hidden_size 32
            --num_lstm_layers 1 --optim adamw --learning_rate 0.01 --oracle_frequency 0""".split()
        )


def _coreference(common, work, _):
    """A LoRA adapter, as the published model is, on a tiny encoder."""
    from stanza.models.coref.config import Config
    from stanza.models.coref.model import CorefModel
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "-", "_", *WORDS]
    BertTokenizer({piece: at for at, piece in enumerate(pieces)}, do_lower_case=False).save_pretrained(work / "bert")
    sizes = BertConfig(
        vocab_size=len(pieces), hidden_size=32, num_hidden_layers=1, num_attention_heads=1, intermediate_size=32
    )
    BertModel(sizes).save_pretrained(work / "bert")
    documents = [
        {
            "document_id": "toy",
            "part_id": 0,
            "cased_words": [word for sentence in story for _, word in sentence],
            "sent_id": [at for at, sentence in enumerate(story) for _ in sentence],
            "speaker": ["_" for sentence in story for _ in sentence],
            "span_clusters": CHAINS,
            "word_clusters": [[stop - 1 for _, stop in chain] for chain in CHAINS],
            "head2span": sorted([stop - 1, first, stop] for chain in CHAINS for first, stop in chain),
        }
        for story in STORIES * 15
    ]
    (work / "train.json").write_text(json.dumps(documents))
    (work / "dev.json").write_text(json.dumps(documents[:1]))
    config = dict.fromkeys((field.name for field in dataclasses.fields(Config)), 0) | {
        **{"section": "toy", "save_dir": common.split()[1], "save_name": "toy.pt", "conll_log_dir": str(work)},
        **{"train_data": str(work / "train.json"), "dev_data": str(work / "dev.json"), "device": "cpu"},
        **{"bert_model": str(work / "bert"), "bert_window_size": 512, "tokenizer_kwargs": {}, "bert_finetune": True},
        **{"lora": True, "lora_rank": 2, "lora_alpha": 2, "lora_target_modules": ["query"], "lora_modules_to_save": []},
        **{"embedding_size": 8, "sp_embedding_size": 64, "hidden_size": 32, "n_hidden_layers": 1, "rough_k": 20},
        **{"a_scoring_batch_size": 512, "max_train_len": 5000, "train_epochs": 1, "bce_loss_weight": 0.5},
        **{"learning_rate": 0.01, "bert_learning_rate": 0.001},
    }
    CorefModel(config=Config(**config)).train()
