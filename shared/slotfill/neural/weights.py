"""Model files: safetensors with matrices in 8 bits, and a format version and settings in the metadata."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from slotfill.core.errors import SetupError

FORMAT = "1"


def in_eight_bits(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers, and the scale of each row."""
    scale = matrix.float().abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
    return (matrix / scale).round().to(torch.int8), scale


def save_weights(path: Path, tensors: Mapping[str, Tensor], config: Mapping[str, Any]) -> None:
    stored: dict[str, Tensor] = {}
    for name, tensor in tensors.items():
        tensor = tensor.detach().cpu().contiguous()
        if tensor.dim() == 2 and tensor.is_floating_point():
            stored[name], stored[f"{name}.scale"] = in_eight_bits(tensor)
        else:
            stored[name] = tensor
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    save_file(stored, partial, {"format": FORMAT, "config": json.dumps(config)})
    partial.chmod(0o644)
    partial.replace(path)


def load_weights(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """A model file's tensors, back in floating point, and its settings."""
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            stored = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise SetupError(f"{path}: cannot read the model ({error}).") from error
    if metadata.get("format") != FORMAT:
        raise SetupError(f"{path}: not a slotfill model of format {FORMAT}. A newer slotfill may read it.")
    scales = {name.removesuffix(".scale"): stored.pop(name) for name in list(stored) if name.endswith(".scale")}
    return stored | {name: stored[name] * scale for name, scale in scales.items()}, json.loads(metadata["config"])
