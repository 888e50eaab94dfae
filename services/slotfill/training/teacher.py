"""The teacher: a large pretrained encoder that learns the labelled records. It is too slow to ship."""

import random
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from slotfill.classification.tagger import DISTANCES, KINDS, View
from slotfill.core.passages import NAME_TAGS, Sentence
from slotfill.core.settings import Settings
from slotfill.core.slots import SLOTS
from slotfill.neural.pieces import MOST_PIECES, on_device
from slotfill.neural.runtime import choose_device, choose_dtype
from slotfill.neural.weights import load_weights, save_weights
from slotfill.training.examples import Example
from slotfill.training.groups import Group, group_of, labelled_loss, views_of
from slotfill.training.loop import Schedule, fit
from slotfill.training.swaps import NameSwapper

FILE = "teacher.safetensors"
MODEL = "FacebookAI/roberta-large"


class Teacher(nn.Module):
    """A RoBERTa that reads each passage for one entity, from its first block on."""

    def __init__(self, model: str) -> None:
        super().__init__()
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans afresh for each shape of batch
        self.encoder = AutoModel.from_pretrained(model, add_pooling_layer=False, dtype=torch.float32)
        self._tokenizer = AutoTokenizer.from_pretrained(model)
        self._pieces_of = lru_cache(maxsize=500_000)(self._tokenise)
        width = self.encoder.config.hidden_size
        self.features = nn.ModuleList(nn.Embedding(size, width) for size in (KINDS, DISTANCES, NAME_TAGS))
        self.score = nn.Linear(width, len(SLOTS))
        self.link = nn.Linear(width, 1)
        for vectors in self.features.parameters():
            nn.init.normal_(vectors, std=0.01)
        nn.init.constant_(self.score.bias, -6)

    def forward(self, texts: Sequence[Sequence[Sentence]], views: Sequence[View]) -> tuple[Tensor, Tensor]:
        """As `Tagger.forward`, with one view of the whole of each text."""
        device, config = self.score.bias.device, self.encoder.config
        sequences = [self._sequence(text) for text in texts]
        longest = max(len(ids) for ids, _ in sequences)
        inputs, words = np.zeros((5, len(texts), longest), np.int64), []  # piece, whether it is real, three features
        for row, ((ids, heads), view) in enumerate(zip(sequences, views)):
            inputs[0, row, : len(ids)], inputs[1, row, : len(ids)] = ids, 1
            inputs[2:, row, 1 : len(ids) - 1] = np.repeat(view.features, np.diff([*heads, len(ids) - 1]), axis=1)
            words.append(np.add(heads, row * longest))
        pieces, real, *features = on_device(inputs, device)
        positions = torch.arange(longest, device=device) + config.pad_token_id + 1
        states = self.encoder(
            inputs_embeds=self.encoder.get_input_embeddings()(pieces)
            + sum(embedding(values) for embedding, values in zip(self.features, features)),
            attention_mask=real.bool()[:, None, None, :],
            position_ids=positions.clamp(max=config.max_position_embeddings - 1).expand_as(pieces),
            token_type_ids=torch.zeros_like(pieces),
        ).last_hidden_state
        states = states.flatten(0, 1).index_select(0, on_device(np.hstack(words), device))
        return self.score(states).float(), self.link(states).float()[:, 0]

    def _sequence(self, sentences: Sequence[Sentence]) -> tuple[list[int], list[int]]:
        """The word pieces, and which is the first of each word. A line break follows a heading or a line of a list."""
        ids, heads = [self._tokenizer.cls_token_id], []
        for sentence in sentences:
            for index, word in enumerate(sentence.words):
                heads.append(len(ids))
                ids += self._pieces_of(" " * (not index or sentence.spaced(index)) + word)
            ids += () if sentence.is_prose else self._pieces_of("\n")
        return [*ids, self._tokenizer.sep_token_id], heads

    def _tokenise(self, word: str) -> list[int]:
        pieces = self._tokenizer.backend_tokenizer.encode(word, add_special_tokens=False).ids
        return pieces[:MOST_PIECES] or [self._tokenizer.unk_token_id]


def train_teacher(
    examples: Sequence[Example], out: Path, settings: Settings, epochs: int, seed: int = 0, model: str = MODEL
) -> None:
    torch.manual_seed(seed)
    network = Teacher(model).to(choose_device(settings))
    groups = [group_of([example]) for example in examples]
    swapper = NameSwapper(sentence for group in groups for sentence in group.sentences)

    def loss_of(batch: list[Group], chance: random.Random) -> Tensor:
        texts, views = swapper.varied([group.sentences for group in batch], views_of(batch), chance)
        return labelled_loss(batch, list(SLOTS), *network(texts, views))

    schedule = Schedule(epochs, seed, encoder_rate=3e-5, head_rate=5e-4, batch=7000)
    fit(network, groups, [group.cost for group in groups], loss_of, schedule, out / "teacher.checkpoint")
    save_weights(out / FILE, network.state_dict(), {"model": model})


def load_teacher(settings: Settings) -> Teacher:
    tensors, config = load_weights(settings.model_file(FILE))
    network, device = Teacher(**config), choose_device(settings)
    network.load_state_dict(tensors)
    return network.to(device, choose_dtype(settings, device)).eval()
