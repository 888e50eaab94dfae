"""The training loop that every network shares: seeded, resumable, with progress."""

import hashlib
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from tqdm import tqdm

from slotfill.core.errors import InputError
from slotfill.neural.hardware import has_bfloat16
from slotfill.neural.runtime import by_length

Item = TypeVar("Item")

CHECKPOINT_SECONDS = 120
SHOWN_STEPS = 50  # whose mean loss the progress bar shows
WARM_UP = 0.04  # share of the steps


@dataclass(frozen=True, slots=True)
class Schedule:
    epochs: int
    seed: int = 0
    encoder_rate: float = 2e-4
    head_rate: float = 1e-3
    batch: int = 1200  # padded positions in a batch


def fit(
    network: nn.Module,
    items: Sequence[Item],
    lengths: Sequence[int],
    loss_of: Callable[[list[Item], random.Random], Tensor],
    schedule: Schedule,
    checkpoint: Path,
) -> None:
    """Train in place. A run that was stopped goes on from `checkpoint`, to the same weights."""
    if not items:
        raise InputError("The records hold nothing to train on.")
    batches = _plan(lengths, schedule)
    run = hashlib.sha256(repr((schedule, lengths, network)).encode()).hexdigest()
    optimiser = _optimiser(network)
    device = next(network.parameters()).device
    done, saved = _restore(checkpoint, run, network, optimiser), time.monotonic()
    network.train()
    with tqdm(
        total=len(batches), initial=done, desc=checkpoint.stem, unit="step", mininterval=2, smoothing=0.02
    ) as bar:
        losses = []
        for step in range(done, len(batches)):
            chance = random.Random(f"{schedule.seed}/{step}")
            torch.manual_seed(chance.getrandbits(32))
            share = min((step + 1) / (WARM_UP * len(batches)), 1 - step / len(batches))
            for group, rate in zip(optimiser.param_groups, (schedule.encoder_rate, schedule.head_rate)):
                group["lr"] = rate * share
            with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
                loss = loss_of([items[index] for index in batches[step]], chance)
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.detach())
            if len(losses) == SHOWN_STEPS:  # reading a loss waits for the GPU
                bar.set_postfix(loss=f"{torch.stack(losses).mean():.4f}", refresh=False)
                losses.clear()
            bar.update()
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                _save(checkpoint, run, step + 1, network, optimiser)
                saved = time.monotonic()
    network.eval()
    checkpoint.unlink(missing_ok=True)


def _plan(lengths: Sequence[int], schedule: Schedule) -> list[list[int]]:
    chance, plan = random.Random(schedule.seed), []
    for _ in range(schedule.epochs):
        epoch = list(by_length([round(length * chance.uniform(0.9, 1.1)) for length in lengths], schedule.batch))
        chance.shuffle(epoch)
        plan += epoch
    return plan


def _optimiser(network: nn.Module) -> torch.optim.Optimizer:
    """Two groups: the pretrained encoder, and everything new."""
    trained = {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}
    pretrained = {name for name in trained if name.startswith("encoder.") and ".shapes." not in name}
    groups = [
        [parameter for name, parameter in trained.items() if (name in pretrained) == old] for old in (True, False)
    ]
    return torch.optim.AdamW([{"params": group} for group in groups], betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def _save(path: Path, run: str, step: int, network: nn.Module, optimiser: torch.optim.Optimizer) -> None:
    tensors = {f"network/{name}": tensor.contiguous() for name, tensor in network.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, {"run": run, "step": str(step)})
    partial.replace(path)


def _restore(path: Path, run: str, network: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    """Load the checkpoint, if there is one, and return the steps that it has done."""
    if not path.exists():
        return 0
    with safe_open(path, "pt") as file:
        metadata = file.metadata()
    if metadata["run"] != run:
        raise InputError(f"{path} is from a run with other data or options. Delete it, or train into another folder.")
    parts: dict[str, dict[str, Tensor]] = {}
    for key, tensor in load_file(path).items():
        part, name = key.split("/")
        parts.setdefault(part, {})[name] = tensor
    network.load_state_dict(parts.pop("network"))
    optimiser.load_state_dict(optimiser.state_dict() | {"state": {int(index): state for index, state in parts.items()}})
    return int(metadata["step"])
