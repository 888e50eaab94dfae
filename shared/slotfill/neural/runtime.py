"""Loads a network, and runs it in batches."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from threading import Barrier
from typing import TypeVar

import torch
from torch import nn

from slotfill.core.errors import SetupError
from slotfill.core.settings import Settings
from slotfill.neural.dense import Dense
from slotfill.neural.hardware import BATCH_PIECES, choose_device, choose_dtype, choose_precision
from slotfill.neural.weights import load_weights

Item = TypeVar("Item")
Result = TypeVar("Result")
Network = TypeVar("Network", bound=nn.Module)

# oneDNN, and torch's wrapper of it, each keep 1,024 bfloat16 kernels by shape: up to 700 MB.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")
MOST_STREAMS = 4  # more would wait for the interpreter


def load_network(kind: Callable[..., Network], file: str, settings: Settings) -> Network:
    """The network in a model file, ready for inference. `kind` takes the file's settings as keywords."""
    path = settings.model_file(file)
    tensors, config = load_weights(path)
    try:
        with torch.device("meta"):
            network = kind(**config)
        network.load_state_dict(tensors, assign=True)
    except (TypeError, RuntimeError) as error:
        raise SetupError(f"{path}: the file holds another kind of model.") from error
    return frozen(network, settings)


def frozen(network: Network, settings: Settings) -> Network:
    """The network on its device and in its precision, no longer to be trained."""
    device = choose_device(settings)
    in_int8 = choose_precision(settings, device) == "int8"
    for layer in network.modules():
        if isinstance(layer, Dense):
            layer.int8 = in_int8
    return network.to(device, choose_dtype(settings, device)).eval().requires_grad_(False)


def by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indexes of items of like length, with at most `budget` positions a batch once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and lengths[index] * (len(batch) + 1) > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def infer(
    predict: Callable[[list[Item]], Sequence[Result]], items: Sequence[Item], lengths: Sequence[int], network: nn.Module
) -> list[Result]:
    """`predict` over all the items, in order, maybe from several threads. A batch too big for the GPU is halved."""

    @torch.inference_mode()
    def run(batch: list[int]) -> list[tuple[int, Result]]:
        try:
            return list(zip(batch, predict([items[index] for index in batch])))
        except torch.OutOfMemoryError:
            if len(batch) == 1:
                raise
        return run(batch[: len(batch) // 2]) + run(batch[len(batch) // 2 :])

    device, threads = next(network.parameters()).device.type, torch.get_num_threads()
    batches = list(by_length(lengths, BATCH_PIECES[device]))[::-1]
    spread = (
        _streams(threads, os.getpid()).map if device == "cpu" and threads > 1 and len(batches) >= MOST_STREAMS else map
    )
    results = dict(chain.from_iterable(spread(run, batches)))
    return [results[index] for index in range(len(items))]


@cache
def _streams(threads: int, process: int) -> ThreadPoolExecutor:
    """Threads that each run batches on their own cores, which is quicker than all cores on one batch at a time."""
    torch.empty(31 * 2**20, dtype=torch.uint8)  # once this is freed, glibc keeps smaller blocks for reuse
    count = min(threads, MOST_STREAMS)
    pool, started = ThreadPoolExecutor(count), Barrier(count)

    def start(_: int) -> None:
        torch.get_num_threads()  # torch sets a thread up at its first call, which would undo the next line
        torch.set_num_threads(threads // count)
        started.wait()

    list(pool.map(start, range(count)))
    torch.set_num_threads(threads)  # the default for threads yet to come
    return pool
