"""Cached fits, as plain arrays. Nothing is ever unpickled, and the zip's checksums catch damage."""

import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from pepsearch import files


def load(path: Path) -> dict[str, np.ndarray] | None:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            return dict(saved)
    except (
        OSError,
        ValueError,
        EOFError,
        KeyError,
        TypeError,
        RuntimeError,
        SyntaxError,
        TokenError,
        zipfile.BadZipFile,
    ):
        return None


def save(path: Path, arrays: Mapping[str, Any]) -> None:
    """Replace the earlier fits in the same folder. If the disk refuses, the fit is made again next time."""
    with suppress(OSError):
        for earlier in path.parent.glob("[!.]*.npz"):
            earlier.unlink(missing_ok=True)
        write(path, arrays)


def write(path: Path, arrays: Mapping[str, Any]) -> None:
    with files.replacing(path) as scratch:
        np.savez(scratch, **arrays)
