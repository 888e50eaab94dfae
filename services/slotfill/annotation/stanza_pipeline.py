"""Loads Stanza's English pipeline, fetching its models if they are not on this machine."""

import logging
import os
from pathlib import Path
from unittest.mock import patch

import stanza
from stanza.resources import common
from transformers.utils.logging import disable_progress_bar, enable_progress_bar

from slotfill.core.errors import SetupError
from slotfill.core.settings import Settings
from slotfill.neural.hardware import choose_device

log = logging.getLogger(__name__)

PROCESSORS = "tokenize,pos,ner,constituency,coref"


def model_folder(settings: Settings) -> Path:
    return (settings.stanza_dir or Path(common.DEFAULT_MODEL_DIR)).absolute()


def load_pipeline(settings: Settings) -> stanza.Pipeline:
    """The network is used only if something is missing, and never for a folder that the user named."""
    folder, device = model_folder(settings), str(choose_device(settings))
    try:
        # Stanza's own offline switch does not reach the encoder under its coreference model.
        with patch("huggingface_hub.constants.HF_HUB_OFFLINE", True):
            return _pipeline(folder, device, download=False)
    except Exception as error:  # a missing or damaged model raises errors of every class
        if settings.stanza_dir:
            raise _unavailable(f"loaded from {folder}", error) from error
    log.warning("Fetching Stanza's English models into %s. They take some gigabytes.", folder)
    try:
        return _pipeline(folder, device, download=True)
    except Exception as error:
        raise _unavailable("downloaded", error) from error


def _pipeline(folder: Path, device: str, download: bool) -> stanza.Pipeline:
    (enable_progress_bar if download else disable_progress_bar)()
    pipeline = stanza.Pipeline(
        "en",
        os.fspath(folder),
        processors=PROCESSORS,
        download_method="download_resources" if download else None,
        logging_level="INFO" if download else "ERROR",  # Stanza shows progress only at INFO
        device=device,
        coref_use_zeros=False,
    )
    if missing := set(PROCESSORS.split(",")) - pipeline.processors.keys():
        raise LookupError(f"resources.json lists no model for {', '.join(sorted(missing))}")
    return pipeline


def _unavailable(how: str, error: Exception) -> SetupError:
    cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
    return SetupError(
        f"Stanza's models cannot be {how}: {cause}. Run with --annotator stanza once where there is a network, copy "
        "Stanza's folder and the Hugging Face cache here, and give --stanza-dir; or use --annotator builtin."
    )
