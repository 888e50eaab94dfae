"""A BERT encoder over packed sequences."""

from collections.abc import Sequence
from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from slotfill.core.settings import SHIPPED_MODELS
from slotfill.neural.dense import Dense
from slotfill.neural.packing import Packing
from slotfill.neural.pieces import SHAPES, Pieces, joined, on_device

WIDTH, POSITIONS = 384, 512  # as in MiniLM


class Dropout(nn.Module):
    """Dropout that draws each row's mask from a pool, which is several times quicker on a CPU."""

    def forward(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        masks = _dropout_masks(states.device, states.dtype)
        return states * masks[torch.randint(len(masks), (len(states),), device=states.device)]


@cache
def _dropout_masks(device: torch.device, dtype: torch.dtype, rate: float = 0.1) -> Tensor:
    kept = torch.rand(1024, WIDTH, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(device, dtype)


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = Dense(WIDTH, 3 * WIDTH)
        self.mix = Dense(WIDTH, WIDTH)
        self.mix_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.widen = Dense(WIDTH, 4 * WIDTH, gelu=True)
        self.narrow = Dense(4 * WIDTH, WIDTH)
        self.narrow_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.dropout = Dropout()

    def forward(self, states: Tensor, packing: Packing) -> Tensor:
        attended = packing.attend(self.project(states))
        states = self.mix_norm(self.dropout(self.mix(attended)).to(states.dtype).add_(states))
        return self.narrow_norm(self.dropout(self.narrow(self.widen(states))).to(states.dtype).add_(states))


@cache
def piece_vectors(device: torch.device) -> tuple[Tensor, Tensor]:
    """The fixed vector of each word piece, which all networks share: 8-bit values, and a scale for each row."""
    tensors = load_file(SHIPPED_MODELS / "pieces.safetensors", str(device))
    return tensors["vectors"], tensors["vectors.scale"]


def feature_embedding(size: int, deviation: float) -> nn.Embedding:
    # On the CPU even while a model loads: arithmetic on the meta device imports torch's compiler, which takes a second.
    return nn.Embedding.from_pretrained(torch.randn(size, WIDTH, device="cpu") * deviation, freeze=False)


class Encoder(nn.Module):
    def __init__(self, layers: int) -> None:
        super().__init__()
        self.positions = feature_embedding(POSITIONS, 0.02)
        self.shapes = feature_embedding(SHAPES, 0.01)
        self.norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.dropout = Dropout()
        self.blocks = nn.ModuleList(Block() for _ in range(layers))

    def forward(self, sequences: Sequence[Pieces], layers: int | None = None) -> tuple[Tensor, Packing]:
        """A row for each piece of each sequence, after all the blocks or the first `layers` of them."""
        device = self.norm.weight.device
        packing = Packing([len(sequence.ids) for sequence in sequences], device)
        ids = joined([sequence.ids for sequence in sequences], device)[packing.filled]
        shapes = joined([sequence.shapes for sequence in sequences], device)[packing.filled]
        vectors, scales = piece_vectors(device)
        states = (vectors.index_select(0, ids) * scales[ids]).to(self.norm.weight.dtype)
        positions = on_device(packing.positions.clip(max=POSITIONS - 1), device)
        states = self.dropout(self.norm(states + self.positions(positions) + self.shapes(shapes)))
        for block in self.blocks[:layers]:
            states = block(states, packing)
        return states, packing

    def words(self, sequences: Sequence[Pieces]) -> Tensor:
        """A row for each word of each sequence."""
        states, packing = self(sequences)
        return states[packing.rows([sequence.heads for sequence in sequences])]
