"""Chooses the device and the precision."""

import os

import torch

from slotfill.core.errors import SetupError
from slotfill.core.settings import Precision, Settings

BATCH_PIECES = {"cpu": 1536, "cuda": 32768}


def choose_device(settings: Settings) -> torch.device:
    if settings.threads:
        torch.set_num_threads(min(settings.threads, os.cpu_count() or 1))
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise SetupError("This torch sees no CUDA device. Use --device cpu, or install a CUDA build of torch.")
    return torch.device("cuda" if settings.device != "cpu" and torch.cuda.is_available() else "cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware itself multiplies in bfloat16."""
    return torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()


def has_int8(device: torch.device) -> bool:
    """Whether oneDNN has a quick kernel for products of bytes."""
    return device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported()


def choose_precision(settings: Settings, device: torch.device) -> Precision:
    if settings.precision == "int8" and not has_int8(device):
        raise SetupError("--precision int8 runs only on a processor with AVX2. Use --precision auto.")
    if settings.precision != "auto":
        return settings.precision
    if device.type == "cuda":
        return "float16"
    if has_bfloat16(device):
        return "bfloat16"
    return "int8" if has_int8(device) else "float32"


def choose_dtype(settings: Settings, device: torch.device) -> torch.dtype:
    """The type of a network's states. In int8, only the products of its `Dense` layers are of bytes."""
    precision = choose_precision(settings, device)
    return torch.float32 if precision == "int8" else getattr(torch, precision)
