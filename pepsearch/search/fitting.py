"""Turning references into something that can be searched, with the slow parts cached in the library."""

import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pepsearch import files
from pepsearch.backbones.registry import Backbone
from pepsearch.guide.cards import Card
from pepsearch.library.library import Library
from pepsearch.library.records import Crop
from pepsearch.photos.views import VIEWS
from pepsearch.progress import Progress
from pepsearch.search import arrays, calibration
from pepsearch.search.calibration import Calibration, is_healthy
from pepsearch.search.judge import Judge
from pepsearch.search.rankers import PaperRanker, TunedRanker
from pepsearch.search.references import References
from pepsearch.search.subjects import subjects, unseen

_MOST_CALIBRATION_CROPS = 30_000


@dataclass(frozen=True)
class Fit:
    """Replaced whole and never changed, so that searches can go on during a refit."""

    crops: list[Crop]
    labels: np.ndarray
    judge: Judge
    learning: bool
    """Some references or views are still to come. Until they have, nothing is `likely`."""
    made_at: float = field(default_factory=time.monotonic)

    @cached_property
    def members(self) -> list[np.ndarray]:
        return [np.flatnonzero(self.labels == label) for label in range(len(self.judge.cards))]


def fit(
    library: Library, backbone: Backbone, method: str, found: References, progress: Progress, earlier: Fit | None = None
) -> Fit:
    """With `earlier`, its thresholds are kept where they still apply, which spares the cross-validation."""
    cards = library.cards()
    if method == "paper":
        tree = library.cache / "trees" / backbone.key / f"{files.digest([crop.key for crop in found.crops])}.npz"
        judge = Judge.of(PaperRanker(found, tree), Calibration(sharpness=1), found.classes, cards)
        return Fit(found.crops, found.labels, judge, learning=False)
    learning = len(found.views) < len(VIEWS)
    if earlier and not (learning or earlier.learning):
        limits = earlier.judge.calibration
    else:
        limits = _calibration(library, backbone, found, cards, progress)
    limits = replace(limits, trusted=()) if learning else limits
    judge = Judge.of(TunedRanker.fit(found, compact=True), limits, found.classes, cards)
    return Fit(found.crops, found.labels, judge, learning)


def save(library: Library, backbone: Backbone, made: Fit) -> None:
    """Keep a finished fit of the tuned method, so that the next start need not even read the features."""
    ranker = {f"ranker.{part.name}": getattr(made.judge.ranker, part.name) for part in fields(TunedRanker)}
    arrays.save(_path(library, backbone, made.crops, made.judge.cards), ranker | asdict(made.judge.calibration))


def saved(library: Library, backbone: Backbone, crops: list[Crop]) -> Fit | None:
    known = library.cards()
    cards = [known.get(id) or Card(id, id) for id in sorted({crop.class_id for crop in crops})]
    if not (parts := arrays.load(_path(library, backbone, crops, cards))):
        return None
    stored: dict[str, Any] = {part.name: parts.pop(f"ranker.{part.name}") for part in fields(TunedRanker)}
    values: dict[str, Any] = {name: tuple(v.tolist()) if v.ndim else v.item() for name, v in parts.items()}
    ranker = TunedRanker(**stored)
    return Fit(crops, ranker.labels[: len(crops)], Judge(ranker, Calibration(**values), cards), learning=False)


def _path(library: Library, backbone: Backbone, crops: list[Crop], cards: list[Card]) -> Path:
    contents = [(crop.key, crop.class_id, crop.photo.subject) for crop in crops]
    key = files.digest(calibration.VERSION, contents, [is_healthy(card) for card in cards])
    return library.cache / "fits" / backbone.key / f"{key}.npz"


def _calibration(
    library: Library, backbone: Backbone, found: References, cards: Mapping[str, Card], progress: Progress
) -> Calibration:
    if len(found.crops) > _MOST_CALIBRATION_CROPS:
        sample = np.random.default_rng(0).choice(len(found.crops), _MOST_CALIBRATION_CROPS, replace=False)
        found = found.subset(np.sort(sample))
    groups = subjects(library, found.crops, progress)
    return calibration.calibrate(found, groups, cards, progress, unseen([backbone], found.crops, groups))
