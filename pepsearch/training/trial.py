"""What a recipe is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pepsearch.backbones.registry import Backbone
from pepsearch.library.library import Library
from pepsearch.progress import Progress
from pepsearch.training import pictures
from pepsearch.training.plan import Plan
from pepsearch.training.split import Split

VERSION = 2
"""Raise this when a change to a recipe outdates saved runs, checkpoints and features."""

Inputs = Callable[[np.ndarray, np.random.Generator | None], np.ndarray]
"""A model's input for some rows of the split: as it trains if given a generator, and otherwise as it is tested."""


@dataclass
class Trial:
    library: Library
    plan: Plan
    split: Split
    backbone: Backbone
    """At the plan's size. A recipe that has none reads only the size."""
    key: str
    """Changes with anything that changes the result."""
    folder: Path
    progress: Progress
    earlier_s: float = 0
    """The time that saved epochs and features took, when they were worked out."""

    @cached_property
    def pixels(self) -> np.ndarray:
        return pictures.read(self.library, self.split.crops, self.backbone.size, self.progress)

    def scaled(self, rows: np.ndarray, random: np.random.Generator | None = None) -> np.ndarray:
        """Pixels from 0 to 1, augmented if given a generator."""
        batch = [pictures.augmented(self.pixels[row], random) if random else self.pixels[row] for row in rows]
        return np.array(batch, np.float32) / 255

    def normalised(self, rows: np.ndarray, random: np.random.Generator | None = None) -> np.ndarray:
        return self.backbone.normalisation.apply(self.scaled(rows, random))


@dataclass(frozen=True)
class Outcome:
    chances: np.ndarray
    """Of each class, for each test crop."""
    curves: list[dict[str, Any]] = field(default_factory=list)
    """Loss and accuracy on training and validation crops. The first key of each point says what it is a step of."""
    parameters: dict[str, int] = field(default_factory=dict)
