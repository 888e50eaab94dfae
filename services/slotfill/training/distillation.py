"""Makes a quicker tagger from the one in use, and trains it on a teacher's lessons."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slotfill.classification.tagger import Tagger, View
from slotfill.classification.transformer import FILE
from slotfill.core.settings import Settings
from slotfill.neural.pieces import Pieces, on_device
from slotfill.neural.runtime import choose_device
from slotfill.neural.weights import load_weights, save_weights
from slotfill.training.lessons import Lesson
from slotfill.training.loop import Schedule, fit
from slotfill.training.swaps import NameSwapper

BATCH = 10_000
TEMPERATURES = (1, 2)  # the higher one lets the many low scores teach as well
IDLE_LINK_WEIGHT = 0.02  # of a link between two words that fill no slot


def distil(
    lessons: Sequence[Lesson], out: Path, settings: Settings, epochs: int, heads: int, dropped: Collection[int]
) -> None:
    """The student lacks the `dropped` blocks, and joins the attention heads of the rest into `heads` wider ones.

    That breaks it, so for half an epoch each of its blocks first learns to give what the original's gave.
    """
    tensors, config = load_weights(settings.model_file(FILE))
    original, student = Tagger(**config), Tagger(config["slots"], config["layers"], config["shared"], heads)
    for network in original, student:
        network.load_state_dict(tensors)
        network.to(choose_device(settings)).eval()
    student.drop_blocks(dropped)
    kept = [block for index, block in enumerate(original.encoder.blocks) if index not in dropped]
    swapper = NameSwapper(sentence for lesson in lessons[::10] for sentence in lesson.sentences)

    def inputs(batch: list[Lesson], chance: random.Random) -> tuple[list[Pieces], list[View]]:
        views = [View(text, 0, lesson.features) for text, lesson in enumerate(batch)]
        texts, views = swapper.varied([lesson.sentences for lesson in batch], views, chance)
        return [Pieces.of(text) for text in texts], views

    def block_loss(batch: list[Lesson], chance: random.Random) -> Tensor:
        texts, views = inputs(batch, chance)
        with _outputs(kept) as wanted, torch.no_grad():
            original(texts, views)
        with _outputs(student.encoder.blocks) as given:
            student(texts, views)
        return torch.stack([functional.mse_loss(own, its) / its.var() for own, its in zip(given, wanted)]).mean()

    def score_loss(batch: list[Lesson], chance: random.Random) -> Tensor:
        return _loss(batch, student.slots, torch.column_stack(student(*inputs(batch, chance))))

    lengths = [lesson.features.shape[1] for lesson in lessons]
    if (mended := out / "mended.safetensors").exists():
        student.load_state_dict(load_weights(mended)[0])
    else:
        schedule = Schedule(1, encoder_rate=6e-4, head_rate=1e-4, batch=BATCH // 2)
        fit(student, lessons[::2], lengths[::2], block_loss, schedule, out / "mending.checkpoint")
        save_weights(mended, student.state_dict(), student.config)
    schedule = Schedule(epochs, encoder_rate=3e-4, batch=BATCH)
    fit(student, lessons, lengths, score_loss, schedule, out / "student.checkpoint")
    save_weights(out / FILE, student.state_dict(), student.config)
    mended.unlink()


@contextmanager
def _outputs(blocks: Iterable[nn.Module]) -> Iterator[list[Tensor]]:
    outputs: list[Tensor] = []
    hooks = [block.register_forward_hook(lambda _, __, states: outputs.append(states.float())) for block in blocks]
    yield outputs
    for hook in hooks:
        hook.remove()


def _loss(batch: list[Lesson], slots: Sequence[str], logits: Tensor) -> Tensor:
    """Cross-entropy with the teacher, on the slots of each entity's type and on the links beside likely fills."""
    wanted = on_device(np.vstack([lesson.logits for lesson in batch]), logits.device).float()
    of_type = {kind: [slot.startswith(kind.lower()) for slot in slots] for kind in ("PER", "ORG")}
    sizes = [len(lesson.logits) for lesson in batch]
    own = on_device(np.repeat([of_type[lesson.query.type] for lesson in batch], sizes, axis=0), logits.device)
    fills = (wanted[:, :-1].sigmoid() * own).amax(1)
    weights = torch.column_stack([own, torch.maximum(fills, fills.roll(1)).clamp(min=IDLE_LINK_WEIGHT)])
    losses = [
        functional.binary_cross_entropy_with_logits(logits / heat, (wanted / heat).sigmoid(), weights, reduction="sum")
        for heat in TEMPERATURES
    ]
    return torch.stack(losses).sum() / BATCH
