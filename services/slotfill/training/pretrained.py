"""Starts an encoder from MiniLM's published weights."""

import shutil
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from slotfill.core.errors import SetupError
from slotfill.neural.encoder import Encoder
from slotfill.neural.weights import save_weights

MODEL = "sentence-transformers/all-MiniLM-L12-v2"
_BLOCK_PARTS = {
    "mix": "attention.output.dense",
    "mix_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "narrow_norm": "output.LayerNorm",
}


def _download(file: str) -> str:
    try:
        return hf_hub_download(MODEL, file)
    except OSError as error:
        raise SetupError(f"Training starts from {MODEL}, which could not be fetched from huggingface.co.") from error


def load_pretrained(encoder: Encoder) -> None:
    """Give the encoder as many of MiniLM's layers as it has blocks, from the bottom."""
    source = load_file(_download("model.safetensors"))
    positions = source["embeddings.position_embeddings.weight"] + source["embeddings.token_type_embeddings.weight"][0]
    state = {"positions.weight": positions, "shapes.weight": encoder.shapes.weight}
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = source[f"embeddings.LayerNorm.{kind}"]
        for index in range(len(encoder.blocks)):
            layer = f"encoder.layer.{index}"
            projections = [source[f"{layer}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            state[f"blocks.{index}.project.{kind}"] = torch.cat(projections)
            for ours, theirs in _BLOCK_PARTS.items():
                state[f"blocks.{index}.{ours}.{kind}"] = source[f"{layer}.{theirs}.{kind}"]
    encoder.load_state_dict(state)


def export_pieces(folder: Path) -> None:
    """Write the vocabulary and the word-piece vectors that all the networks share."""
    vectors = load_file(_download("model.safetensors"))["embeddings.word_embeddings.weight"]
    save_weights(folder / "pieces.safetensors", {"vectors": vectors}, {})
    shutil.copyfile(_download("vocab.txt"), folder / "vocab.txt")
