"""Probabilities and verdict thresholds, taken from how the library does on its own held-out subjects."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pepsearch.guide.cards import Card
from pepsearch.progress import Progress, silent
from pepsearch.search import held_out
from pepsearch.search.references import References

VERSION = 1
"""Raise this when a change to ranking or calibration outdates cached thresholds and stored evaluations."""

LEAST_SUBJECTS = 40
"""A library with fewer independent subjects never says `likely`."""
LEAST_CLASS_SUBJECTS = 5
"""Nor does it of a class with fewer."""

_PRECISION = 0.9
_THRESHOLDS = (0.85, 0.9, 0.95, 0.98)
_UNKNOWN_SHARE = 0.0125
_UNFAMILIAR_SHARE = 0.25
_FALSELY_HEALTHY_SHARE = 0.002


@dataclass(frozen=True)
class Calibration:
    """The defaults are those of a library too small to calibrate: it is never `likely`."""

    calibrated: bool = False
    sharpness: float = 10.0
    """Scores times this are log-odds."""
    unknown_above: float = math.inf
    """Strangeness that hardly any held-out reference reaches."""
    familiar_above: float = math.inf
    """A best score that most held-out references reach. Photos from elsewhere that fall short are often misread."""
    likely_above: float = math.inf
    healthy_above: float = math.inf
    """The bar is higher for telling someone that nothing is wrong."""
    trusted: tuple[str, ...] = ()
    """The classes with enough subjects to be `likely`."""


def softmax(log_odds: np.ndarray) -> np.ndarray:
    odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def wilson(right: float, total: float, z: float = 1.96) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    if not total:
        return 0.0, 1.0
    centre, spread = right + z**2 / 2, z * math.sqrt(right * (total - right) / total + z**2 / 4)
    return max(0.0, (centre - spread) / (total + z**2)), min(1.0, (centre + spread) / (total + z**2))


def is_healthy(card: Card) -> bool:
    """By its card or, where an expert has not yet said what kind it is, by its name."""
    return card.kind == "healthy" if card.kind else "healthy" in card.id.split("-")


def calibrate(
    references: References,
    subjects: np.ndarray,
    cards: Mapping[str, Card],
    progress: Progress = silent,
    unseen: np.ndarray | bool = True,
) -> Calibration:
    """`unseen` marks the crops that the backbone was not trained on. The others would make it look too sure."""
    ranking = held_out.rank(references, subjects, k=1, progress=progress)
    # A crop whose class has no other subject says nothing about crops of known classes.
    fair = np.isfinite(ranking.scores[np.arange(len(subjects)), references.labels]) & unseen
    scores, labels, strangeness = ranking.scores[fair], references.labels[fair], ranking.strangeness[fair]
    independent = len(set(subjects[fair].tolist()))
    if not independent:
        return Calibration()
    familiar_above = float(np.quantile(scores.max(axis=1), _UNFAMILIAR_SHARE))
    unknown_above = float(np.quantile(strangeness, 1 - _UNKNOWN_SHARE, method="higher"))
    if independent < LEAST_SUBJECTS or len(set(labels.tolist())) < 2:
        return Calibration(unknown_above=unknown_above, familiar_above=familiar_above)

    sharpness = _sharpness(scores, labels)
    probabilities = softmax(sharpness * scores)
    guesses, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    familiar = scores.max(axis=1) >= familiar_above

    def precise_above(threshold: float) -> bool:
        said = familiar & (confidence >= threshold)
        trials = len(set(subjects[fair][said].tolist()))  # Crops of one subject are not independent trials.
        return bool(trials) and wilson(np.mean(guesses[said] == labels[said]) * trials, trials)[0] >= _PRECISION

    likely_above = next(filter(precise_above, _THRESHOLDS), math.inf)
    healthy = np.array([is_healthy(cards[id]) for id in references.classes])
    falsely_healthy = np.where(healthy[guesses] & familiar, confidence, 0)[~healthy[labels]]
    healthy_above = (
        np.quantile(falsely_healthy, 1 - _FALSELY_HEALTHY_SHARE, method="higher") if len(falsely_healthy) else 1
    )
    trusted = tuple(
        id
        for label, id in enumerate(references.classes)
        if len(set(subjects[(references.labels == label) & unseen].tolist())) >= LEAST_CLASS_SUBJECTS
    )
    return Calibration(
        True,
        sharpness,
        unknown_above,
        familiar_above,
        likely_above,
        max(likely_above, 0.95, float(healthy_above)),
        trusted,
    )


def _sharpness(scores: np.ndarray, labels: np.ndarray) -> float:
    """Temperature scaling: the factor with the least held-out log loss."""

    def loss(factor: float) -> float:
        return -np.log(softmax(factor * scores)[np.arange(len(labels)), labels] + 1e-9).mean()

    return float(min(np.geomspace(2, 60, 50), key=loss))
