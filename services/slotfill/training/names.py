"""Trains the named-entity recogniser."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from slotfill.annotation.recogniser import FILE, Recogniser
from slotfill.annotation.segments import sentence_spans, tokenise
from slotfill.core.passages import NAME_TAGS, TAGGED_TYPES, Name, Sentence, name_tag
from slotfill.core.settings import Settings
from slotfill.core.slots import SLOTS
from slotfill.neural.hardware import choose_device
from slotfill.neural.pieces import Pieces, joined
from slotfill.neural.weights import save_weights
from slotfill.training.loop import Schedule, fit
from slotfill.training.pretrained import load_pretrained
from slotfill.training.records import Record
from slotfill.training.swaps import NameSwapper

LAYERS = 2
SWAPPED_SHARE = 0.4
_PLACE_SLOTS = {name for name, slot in SLOTS.items() if slot.values[0] in ("city", "province", "country")}
# Records without `ner` list only people and organisations, so any other capitalised word is one of these.
_OPEN = NAME_TAGS
_OPEN_TAGS = [0, *(name_tag(kind, goes_on) for kind in ("LOC", "MISC") for goes_on in (False, True))]


@dataclass(frozen=True, slots=True)
class Example:
    sentence: Sentence
    tags: list[int]


def train_names(records: Sequence[Record], out: Path, settings: Settings, epochs: int = 7, seed: int = 0) -> None:
    examples = [example for record in records if record.ner or record.covers == "all" for example in _examples(record)]
    device = choose_device(settings)
    torch.manual_seed(seed)
    network = Recogniser(LAYERS)
    load_pretrained(network.encoder)
    allowed = torch.eye(_OPEN + 1, _OPEN, device=device)
    allowed[_OPEN, _OPEN_TAGS] = 1
    swapper = NameSwapper(example.sentence for example in examples)

    def loss_of(batch: list[Example], chance: random.Random) -> Tensor:
        logits = network([Pieces.of([_varied(example.sentence, swapper, chance)]) for example in batch]).float()
        tags = joined([example.tags for example in batch], device)
        losses = -(logits.log_softmax(1) + allowed[tags].log()).logsumexp(1)
        return (losses * torch.where(tags == _OPEN, 0.4, 1.0)).mean()

    lengths = [len(Pieces.of([example.sentence]).ids) for example in examples]
    schedule = Schedule(epochs, seed, encoder_rate=5e-4, batch=1600)
    fit(network.to(device), examples, lengths, loss_of, schedule, out / "names.checkpoint")
    save_weights(out / FILE, network.state_dict(), {"layers": LAYERS})


def _examples(record: Record) -> Iterator[Example]:
    spans = record.ner or [
        *((start, end, entity.type) for entity in record.entities for start, end in entity.mentions),
        *((fill.start, fill.end, "LOC") for e in record.entities for fill in e.fills if fill.slot in _PLACE_SLOTS),
    ]
    for start, end in sentence_spans(record.text):
        sentence = replace(tokenise(record.text[start:end]), start=start)
        names = [
            Name(*sentence.tokens(first, last), kind)
            for first, last, kind in reversed(spans)
            if kind in TAGGED_TYPES and start <= first < end
        ]
        sentence = replace(sentence, names=tuple(name for name in names if name.first < name.stop))
        tags = sentence.name_tags()
        if not record.ner:
            tags = [tag or (_OPEN if word[0].isupper() else 0) for tag, word in zip(tags, sentence.words)]
        if tags:
            yield Example(sentence, tags)


def _varied(sentence: Sentence, swapper: NameSwapper, chance: random.Random) -> Sentence:
    """Often with other names, and now and then in capitals, as headlines and datelines are."""
    if chance.random() < SWAPPED_SHARE:
        (sentence,) = swapper.swapped([sentence], chance)
    return replace(sentence, words=tuple(map(str.upper, sentence.words))) if chance.random() < 0.03 else sentence
