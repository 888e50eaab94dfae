"""The linear layer in which the networks spend their time, with oneDNN's kernels for each precision."""

from functools import cache, cached_property

import torch
from torch import Tensor, nn
from torch.nn import functional

from slotfill.neural.hardware import BATCH_PIECES, has_bfloat16
from slotfill.neural.weights import in_eight_bits

LEVELS = 127  # of an input in int8: without VNNI, sums of two products of whole bytes would overflow 16 bits


class Dense(nn.Linear):
    """A linear layer, with or without a GELU. Frozen on a CPU, it packs its weight once for a quicker kernel."""

    def __init__(self, inputs: int, outputs: int, gelu: bool = False) -> None:
        super().__init__(inputs, outputs)
        self.gelu, self.int8 = gelu, False

    def forward(self, states: Tensor) -> Tensor:
        frozen = not torch.is_grad_enabled() and not self.weight.requires_grad
        if self.int8:
            states = self._in_int8(states)
        elif frozen and _has_kernel(states.device, states.dtype):
            # In float32, AVX2's kernel is a third slower with the GELU inside.
            if self.gelu and states.dtype == torch.bfloat16:
                return torch.ops.mkldnn._linear_pointwise(states, self._packed, self.bias, "gelu", [], "none")
            states = torch.ops.mkldnn._linear_pointwise(states, self._packed, self.bias, "none", [], "")
        else:
            states = super().forward(states)
        return functional.gelu(states) if self.gelu else states

    @cached_property
    def _packed(self) -> Tensor:
        return torch.ops.mkldnn._reorder_linear_weight(self.weight, BATCH_PIECES["cpu"])

    @cached_property
    def _packed_int8(self) -> tuple[Tensor, Tensor, Tensor]:
        """The weight as its file holds it, with the scale and the zero of each output."""
        values, scales = in_eight_bits(self.weight)
        packed = torch.ops.onednn.qlinear_prepack(values, [BATCH_PIECES["cpu"], self.in_features])
        return packed, scales[:, 0], torch.zeros(self.out_features, dtype=torch.int64)

    @cached_property
    def _sums(self) -> Tensor:
        return self.weight.sum(1)

    def multiply_bytes(self, levels: Tensor) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, *self._packed_int8, None, 1.0, 0, torch.float32, "none", [], ""
        )

    def _in_int8(self, states: Tensor) -> Tensor:
        """Each row is rounded over its own range, so that no row bears on another."""
        least = states.amin(1, keepdim=True)
        step = (states.amax(1, keepdim=True) - least).clamp_(min=1e-12) / LEVELS
        # By way of int16, which is three times quicker than straight to bytes.
        levels = (states * (1 / step)).add_(0.5 - least / step).to(torch.int16).to(torch.uint8)
        product = self.multiply_bytes(levels)
        return torch.addcmul(self.bias, product, step, out=product).addcmul_(least, self._sums)


@cache
def _has_kernel(device: torch.device, dtype: torch.dtype) -> bool:
    native = dtype == torch.float32 or (dtype == torch.bfloat16 and has_bfloat16(device))
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and native
