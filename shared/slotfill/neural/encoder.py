"""A BERT encoder over packed sequences: only attention sees padding."""

import math
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from slotfill.core.settings import SHIPPED_MODELS
from slotfill.neural.pieces import SHAPES, Pieces, joined, on_device
from slotfill.neural.runtime import BATCH_PIECES, has_bfloat16

WIDTH, HEADS, POSITIONS = 384, 12, 512  # as in MiniLM
LANES = 16  # attention is several times quicker over whole vector registers
ROWS = 64  # oneDNN compiles a kernel for each number of rows, so that is rounded up


class Packing:
    """Where sequences of these lengths lie when their rows are stacked end to end."""

    def __init__(self, lengths: Sequence[int], heads: int, device: torch.device) -> None:
        self.sizes = sizes = np.array(lengths)
        self.starts = np.cumsum(sizes) - sizes
        columns = np.arange(math.ceil(sizes.max() / LANES) * LANES)
        real = columns < sizes[:, None]
        filled = np.arange(math.ceil(sizes.sum() / ROWS) * ROWS) % sizes.sum()
        sequences, positions = np.argwhere(real)[filled].T
        self.filled = on_device(filled, device)  # the rows, and then some of them again
        self.positions = on_device(positions.clip(max=POSITIONS - 1), device)
        self.mask = on_device(np.where(real, 0, -np.inf).astype(np.float32).repeat(heads, 0)[:, None], device)
        # One gather pads the rows and sorts their parts by role, sequence and head. Another undoes it.
        padded = real * (self.starts[:, None] + columns)
        self.by_head = on_device(
            (3 * heads * padded[:, None] + np.arange(3 * heads).reshape(3, 1, -1, 1)).ravel(), device
        )
        by_row = (heads * sequences[:, None] + np.arange(heads)) * len(columns) + positions[:, None]
        self.by_row = on_device(by_row.ravel(), device)

    def rows(self, indexes: Sequence[Sequence[int]]) -> Tensor:
        """The stacked rows of some positions in each sequence."""
        offsets = np.repeat(self.starts, [len(positions) for positions in indexes])
        return joined(indexes, self.mask.device) + on_device(offsets, self.mask.device)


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


class Dense(nn.Linear):
    """A linear layer, with or without a GELU. Frozen on a CPU, it calls oneDNN's quicker fused kernel."""

    def __init__(self, inputs: int, outputs: int, gelu: bool = False) -> None:
        super().__init__(inputs, outputs)
        self.gelu = gelu

    @cached_property
    def _packed(self) -> Tensor:
        """The weight in the order that the kernel reads it."""
        return torch.ops.mkldnn._reorder_linear_weight(self.weight, BATCH_PIECES["cpu"])

    def forward(self, states: Tensor) -> Tensor:
        if not torch.is_grad_enabled() and not self.weight.requires_grad and _is_fused(states.device, states.dtype):
            activation, variant = ("gelu", "none") if self.gelu else ("none", "")
            return torch.ops.mkldnn._linear_pointwise(states, self._packed, self.bias, activation, [], variant)
        states = super().forward(states)
        return functional.gelu(states) if self.gelu else states


@cache
def _is_fused(device: torch.device, dtype: torch.dtype) -> bool:
    native = dtype == torch.float32 or (dtype == torch.bfloat16 and has_bfloat16(device))
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and native


class Block(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = Dense(WIDTH, 3 * WIDTH)
        self.mix = Dense(WIDTH, WIDTH)
        self.mix_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.widen = Dense(WIDTH, 4 * WIDTH, gelu=True)
        self.narrow = Dense(4 * WIDTH, WIDTH)
        self.narrow_norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.dropout = Dropout()

    def forward(self, states: Tensor, packing: Packing) -> Tensor:
        size = WIDTH // self.heads
        parts = self.project(states).view(-1, size).index_select(0, packing.by_head)
        queries, keys, values = parts.view(3, len(packing.mask), -1, size)
        # Spelt out: on a CPU, torch's fused attention is slower at these lengths, five times so in training.
        scores = torch.baddbmm(packing.mask.to(parts.dtype), queries, keys.transpose(1, 2), alpha=size**-0.5)
        attended = (scores.softmax(-1) @ values).view(-1, size).index_select(0, packing.by_row).view(-1, WIDTH)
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
    def __init__(self, layers: int, heads: int = HEADS) -> None:
        super().__init__()
        self.heads = heads
        self.positions = feature_embedding(POSITIONS, 0.02)
        self.shapes = feature_embedding(SHAPES, 0.01)
        self.norm = nn.LayerNorm(WIDTH, eps=1e-12)
        self.dropout = Dropout()
        self.blocks = nn.ModuleList(Block(heads) for _ in range(layers))

    def forward(self, sequences: Sequence[Pieces], layers: int | None = None) -> tuple[Tensor, Packing]:
        """A row for each piece of each sequence, after all the blocks or the first `layers` of them."""
        device = self.norm.weight.device
        packing = Packing([len(sequence.ids) for sequence in sequences], self.heads, device)
        ids = joined([sequence.ids for sequence in sequences], device)[packing.filled]
        shapes = joined([sequence.shapes for sequence in sequences], device)[packing.filled]
        vectors, scales = piece_vectors(device)
        states = (vectors.index_select(0, ids) * scales[ids]).to(self.norm.weight.dtype)
        states = self.dropout(self.norm(states + self.positions(packing.positions) + self.shapes(shapes)))
        for block in self.blocks[:layers]:
            states = block(states, packing)
        return states, packing

    def words(self, sequences: Sequence[Pieces]) -> Tensor:
        """A row for each word of each sequence."""
        states, packing = self(sequences)
        return states[packing.rows([sequence.heads for sequence in sequences])]
