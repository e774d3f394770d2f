"""Ranking each reference with a fit that has never seen its subject."""

import warnings
from collections.abc import Iterator

import numpy as np

from pepsearch.progress import Progress, silent, tracked
from pepsearch.search import rankers
from pepsearch.search.rankers import Ranking
from pepsearch.search.references import References

FOLDS = 5


def splits(
    labels: np.ndarray, subjects: np.ndarray, folds: int = FOLDS, seed: int = 0
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Rows to fit on and rows to query, stratified by class, with each subject whole on one side."""
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

    folds = min(folds, len(set(subjects.tolist())))
    if folds < 2:
        return []
    splitter = StratifiedGroupKFold if np.bincount(labels).max() >= folds else GroupKFold
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # A class may be smaller than `folds`.
        made = splitter(folds, shuffle=True, random_state=seed).split(labels, labels, subjects)
        return [(fitted, asked) for fitted, asked in made if len(fitted) and len(asked)]


def rank(
    references: References,
    subjects: np.ndarray,
    method: str = "tuned",
    k: int = 9,
    folds: int = FOLDS,
    progress: Progress = silent,
) -> Ranking:
    """A class that a fit lacks scores minus infinity, and a neighbour that it lacks is row -1."""
    count = len(references.crops)
    whole = Ranking(
        np.full((count, len(references.classes)), -np.inf),
        np.full((count, k), -1),
        np.full((count, k), np.inf),
        np.full(count, np.nan),
    )
    for fitted, asked in tracked(splits(references.labels, subjects, folds), "Testing on held-out photos", progress):
        part = references.subset(fitted)
        ranker = rankers.fit(method, part)
        columns = np.searchsorted(references.classes, part.classes)
        for rows in _chunks(asked):
            ranking = ranker.rank(references.vectors[rows], k)
            found = ranking.neighbours.shape[1]
            whole.scores[rows[:, None], columns] = ranking.scores
            whole.neighbours[rows, :found] = fitted[ranking.neighbours]
            whole.distances[rows, :found] = ranking.distances
            whole.strangeness[rows] = ranking.strangeness
    return whole


def _chunks(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[start : start + 256] for start in range(0, len(rows), 256))
