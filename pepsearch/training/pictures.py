"""A split's crops as pixels, and the paper's augmentation."""

import tempfile
from collections.abc import Sequence

import numpy as np
from PIL import Image

from pepsearch.errors import LibraryError, PhotoError
from pepsearch.library.library import Library
from pepsearch.library.records import Crop
from pepsearch.progress import Progress, tracked

_MOST_DEGREES = 30
_MOST_SHIFT = 0.2
_ONLY_FLIPPED = 1 / 3
"""Turning softens a picture, and a network that has seen only soft ones misreads the sharp ones it is asked about."""


def read(library: Library, crops: Sequence[Crop], size: int, progress: Progress) -> np.ndarray:
    """Backed by a file with no name, so a large set need not fit in memory and nothing is left behind."""
    with tempfile.TemporaryFile(dir=library.folder) as file:
        pixels = np.memmap(file, np.uint8, "w+", shape=(len(crops), size, size, 3))
    for row, crop in enumerate(tracked(crops, "Reading the photos", progress)):
        try:
            pixels[row] = np.asarray(library.read(crop.photo).crop(crop.box, size))
        except PhotoError as error:
            raise LibraryError(f"{crop.photo.name} cannot be trained on. {error}") from error
    return pixels


def augmented(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Flipped either way, and mostly turned and shifted too. The edges are drawn out to fill the gaps."""
    size = len(pixels)
    margin = size // 2
    flipped = pixels[:: random.choice([1, -1]), :: random.choice([1, -1])]
    if random.random() < _ONLY_FLIPPED:
        return flipped
    padded = Image.fromarray(np.pad(flipped, ((margin, margin), (margin, margin), (0, 0)), "edge"))
    angle = np.radians(random.uniform(-_MOST_DEGREES, _MOST_DEGREES))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    origin = margin + size / 2 - turn @ (size * (0.5 + random.uniform(-_MOST_SHIFT, _MOST_SHIFT, 2)))
    affine = np.column_stack([turn, origin]).ravel().tolist()
    return np.asarray(padded.transform((size, size), Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR))
