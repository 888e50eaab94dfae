"""Writing a file so that a failure leaves the earlier one as it was."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from slotfill.core.errors import InputError


def write_text(pieces: Iterable[str], path: Path | None) -> None:
    """Write UTF-8 to a file or, with no path, to standard output, whatever the locale."""
    if path is None:
        _write_standard_output(pieces)
    elif os.path.exists(path) and not path.is_file():  # noqa: PTH110  (a device or a pipe cannot be replaced)
        _write(pieces, path, path, "wb")
    else:
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")
        with _blaming(path):
            draft.touch(exist_ok=False)
        try:
            with _blaming(path):
                if target.exists():
                    shutil.copymode(target, draft)
            _write(pieces, draft, path, "ab")
            with _blaming(path):
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _write(pieces: Iterable[str], file: Path, shown: Path, mode: str) -> None:
    # Pieces may be made as the run goes on, and an error of the run is not the file's.
    with _blaming(shown):
        stream = file.open(mode)
    try:
        for piece in pieces:
            try:
                stream.write(piece.encode(errors="replace"))
            except OSError as error:
                raise _unwritable(shown, error) from error
    finally:
        with _blaming(shown):
            stream.close()


def _write_standard_output(pieces: Iterable[str]) -> None:
    for piece in pieces:
        if hasattr(sys.stdout, "buffer"):
            sys.stdout.flush()
            sys.stdout.buffer.write(piece.encode(errors="replace"))
        else:  # a notebook's, or one that stands in for it under a progress bar
            sys.stdout.write(piece)
    sys.stdout.flush()


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written: {error.strerror}")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _unwritable(path, error) from error
