"""Converted models on disk: made once, and made again if their checksum no longer fits."""

import os
import subprocess
import sys
import zlib
from pathlib import Path

from filelock import FileLock

from pepsearch import files, settings
from pepsearch.backbones.registry import Backbone
from pepsearch.errors import BackboneError
from pepsearch.progress import Progress


def save(path: Path, model: bytes) -> None:
    files.write(path.with_suffix(".crc"), str(zlib.crc32(model)).encode())
    files.write(path, model)


def is_whole(path: Path) -> bool:
    try:
        return path.with_suffix(".crc").read_bytes() == str(zlib.crc32(path.read_bytes())).encode()
    except FileNotFoundError:
        return False


def exists(backbone: Backbone) -> bool:
    return _path(backbone).exists()


def prepare(backbone: Backbone, progress: Progress) -> Path:
    """The backbone's LiteRT file, fetched and converted if need be."""
    path = _path(backbone)
    if not is_whole(path):
        with FileLock(path.with_suffix(".lock")):
            if not is_whole(path):
                _convert(backbone, path, progress)
    return path


def _path(backbone: Backbone) -> Path:
    return settings.models_folder() / f"{backbone.key}.tflite"


def _convert(backbone: Backbone, path: Path, progress: Progress) -> None:
    arguments = [str(path), backbone.name, str(backbone.weights.folder or "")]
    command = [sys.executable, "-P", "-m", "pepsearch.backbones.convert", *arguments]
    quiet = {"HF_HUB_DISABLE_TELEMETRY": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=os.environ | quiet
    ) as child:
        try:
            while True:
                progress(f"Fetching and preparing {backbone.title}", 0, 0)
                try:
                    said = child.communicate(timeout=0.5)[0].strip()
                    break
                except subprocess.TimeoutExpired:
                    continue
        finally:
            child.kill()
    if child.returncode:
        raise BackboneError(
            said.splitlines()[-1]
            if said
            else f"{backbone.title} could not be converted (exit status {child.returncode}). "
            "Conversion needs TensorFlow and may have run out of memory."
        )
