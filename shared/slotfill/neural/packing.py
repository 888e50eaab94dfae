"""Sequences stacked end to end with no padding, and attention within each of them."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from slotfill.neural.pieces import joined, on_device

HEADS = 12  # as in MiniLM
LANES = 16  # padded attention is several times quicker over whole vector registers
ROWS = 64  # oneDNN compiles a kernel for each number of rows, so that is rounded up


class Packing:
    """Where sequences of these lengths lie when their rows are stacked end to end."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.sizes, self._device = np.array(lengths), device
        self.starts, total = np.cumsum(self.sizes) - self.sizes, sum(lengths)
        filled = np.arange(math.ceil(total / ROWS) * ROWS) % total
        self.filled = on_device(filled, device)  # the rows, and then some of them again
        self._sequences = np.repeat(np.arange(len(lengths)), lengths)[filled]
        self.positions = filled - self.starts[self._sequences]
        self._runs = [(length, len(list(alike))) for length, alike in groupby(lengths)]

    def rows(self, indexes: Sequence[Sequence[int]]) -> Tensor:
        """The stacked rows of some positions in each sequence."""
        offsets = np.repeat(self.starts, [len(positions) for positions in indexes])
        return joined(indexes, self._device) + on_device(offsets, self._device)

    def attend(self, parts: Tensor) -> Tensor:
        """From each row's query, key and value, side by side, to what it draws from its sequence."""
        parts = parts.unflatten(1, (3, HEADS, -1))
        quicker_apart = parts.is_cpu and parts.dtype == torch.float32 and not parts.requires_grad
        return (self._attend_apart(parts) if quicker_apart else self._attend_padded(parts)).view(len(parts), -1)

    def _attend_apart(self, parts: Tensor) -> Tensor:
        """torch's fused kernel, on each run of sequences of one length."""
        *runs, rest = parts.tensor_split(np.cumsum([length * count for length, count in self._runs]).tolist())
        attended = [
            functional.scaled_dot_product_attention(*run.unflatten(0, (count, length)).permute(2, 0, 3, 1, 4))
            for run, (length, count) in zip(runs, self._runs)
        ]
        return torch.cat([*(run.transpose(1, 2).flatten(0, 1) for run in attended), rest[:, 2]])

    def _attend_padded(self, parts: Tensor) -> Tensor:
        """Spelt out: on a CPU, the fused kernel is slower in bfloat16, and five times so in training."""
        by_head, mask, by_row = self._padding
        size = parts.shape[-1]
        queries, keys, values = parts.view(-1, size).index_select(0, by_head).view(3, len(mask), -1, size)
        scores = torch.baddbmm(mask.to(parts.dtype), queries, keys.transpose(1, 2), alpha=size**-0.5)
        return (scores.softmax(-1) @ values).view(-1, size).index_select(0, by_row)

    @cached_property
    def _padding(self) -> list[Tensor]:
        """A gather that pads the rows and sorts their parts by role, sequence and head; its mask; and its undoing."""
        columns = np.arange(math.ceil(self.sizes.max() / LANES) * LANES)
        real = columns < self.sizes[:, None]
        padded = real * (self.starts[:, None] + columns)
        by_head = 3 * HEADS * padded[:, None] + np.arange(3 * HEADS).reshape(3, 1, -1, 1)
        mask = np.where(real, 0, -np.inf).astype(np.float32).repeat(HEADS, 0)[:, None]
        by_row = (HEADS * self._sequences[:, None] + np.arange(HEADS)) * len(columns) + self.positions[:, None]
        return [on_device(array, self._device) for array in (by_head.ravel(), mask, by_row.ravel())]
