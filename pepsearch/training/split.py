"""Balancing a library's classes and splitting them 80/10/10."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from pepsearch import files
from pepsearch.errors import LibraryError
from pepsearch.library.library import Library
from pepsearch.library.records import Crop
from pepsearch.progress import Progress, silent
from pepsearch.search.subjects import subjects

LEAST_CROPS = 10
"""With fewer, a class cannot give a tenth to each of validation and test."""


@dataclass(frozen=True)
class Split:
    crops: list[Crop]
    classes: list[str]
    labels: np.ndarray
    subjects: np.ndarray
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    """These three are positions in `crops`."""
    left_out: list[str]
    """The classes that were too small."""
    trained_on: frozenset[str]
    """Every photo and group of the library that shares a subject with a training crop."""

    @property
    def key(self) -> str:
        parts = (self.train, self.validation, self.test)
        return files.digest([[(self.crops[row].key, self.crops[row].class_id) for row in rows] for rows in parts])

    @property
    def development(self) -> np.ndarray:
        """Training and validation together."""
        return np.concatenate([self.train, self.validation])


def least_crops(library: Library) -> int:
    """Half the median class, so that one thin class does not shrink all the others to its size."""
    return max(LEAST_CROPS, int(np.median([count for count in library.counts().values() if count] or [0])) // 2)


def make(
    library: Library,
    seed: int = 0,
    per_class: int | None = None,
    min_crops: int | None = None,
    progress: Progress = silent,
) -> Split:
    """Classes under `min_crops` are left out. The rest are cut to `per_class`, or else to the smallest of them."""
    min_crops = min_crops or least_crops(library)
    every = sorted(library.crops(), key=lambda crop: (files.digest(seed, crop.key), crop.class_id))
    readable = [row for row, crop in enumerate(every) if library.path(crop.photo).exists()]
    counts = Counter(every[row].class_id for row in readable)
    classes = sorted(id for id, count in counts.items() if count >= min_crops)
    if len(classes) < 2:
        raise LibraryError(f"Training needs at least two classes with {min_crops} crops or more.")
    per_class = per_class or min(counts[id] for id in classes)
    rows = [row for id in classes for row in [row for row in readable if every[row].class_id == id][:per_class]]
    groups = subjects(library, every, progress)
    labels = np.searchsorted(classes, [every[row].class_id for row in rows])
    train, validation, test = _parts(labels, groups[rows], np.random.default_rng(seed))
    if not (len(validation) and len(test)):
        raise LibraryError(
            "The library has too few separate subjects to split. "
            "Crops of one photo or group, and near-duplicates, count as one."
        )
    related = np.flatnonzero(np.isin(groups, groups[rows][train]))
    return Split(
        [every[row] for row in rows],
        classes,
        labels,
        groups[rows],
        train,
        validation,
        test,
        left_out=sorted(set(counts) - set(classes)),
        trained_on=frozenset(name for row in related for name in (every[row].photo.id, every[row].photo.subject)),
    )


def _parts(labels: np.ndarray, subjects: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Test and validation each take whole subjects, at random, until they have a tenth of every class.

    A subject too large for a tenth goes to training, unless its class would otherwise go untested.
    """
    sizes = np.bincount(labels)
    tenth = np.maximum(np.round(sizes / 10), 1)
    waiting = {subject: np.zeros_like(sizes) for subject in random.permutation(np.unique(subjects)).tolist()}
    for subject, label in zip(subjects.tolist(), labels, strict=True):
        waiting[subject][label] += 1
    parts = []
    for _ in ("test", "validation"):
        taken, counts = [], np.zeros_like(sizes)
        for most, only_if_untested in ((tenth, False), (np.maximum(sizes // 4, 1), True)):
            for subject, brings in list(waiting.items()):
                if (counts + brings <= most).all() and not (only_if_untested and counts[brings > 0].all()):
                    counts += waiting.pop(subject)
                    taken.append(subject)
        parts.append(taken)
    return [np.flatnonzero(np.isin(subjects, part)) for part in (list(waiting), parts[1], parts[0])]
