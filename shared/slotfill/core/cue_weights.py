"""Model files that hold a weight for each named cue: JSON with a format version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from slotfill.core.errors import SetupError

FORMAT = 1


def write_cue_weights(path: Path, weights: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"format": FORMAT, "weights": weights}, indent=0) + "\n", encoding="utf-8")


def read_cue_weights(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise SetupError(f"{path}: cannot read the model ({error}).") from error
    match content:
        case {"format": version, "weights": dict(weights)} if version == FORMAT:
            return weights
    raise SetupError(f"{path}: not a slotfill model of format {FORMAT}. A newer slotfill may read it.")
