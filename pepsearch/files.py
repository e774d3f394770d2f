"""Writing a file so that it is either whole or absent."""

import hashlib
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once it is safely on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def read_json(paths: Iterable[Path]) -> list[Any]:
    """Results that can be measured again, so one that is missing or damaged is passed over."""
    found = []
    for path in paths:
        with suppress(FileNotFoundError, ValueError):
            found.append(json.loads(path.read_bytes()))
    return found


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    """A short cache key that changes whenever any of `parts` does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
