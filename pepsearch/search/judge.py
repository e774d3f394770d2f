"""From the features of one plant's crops to candidates and a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pepsearch.guide.cards import Card
from pepsearch.search.answer import Verdict
from pepsearch.search.calibration import Calibration, is_healthy, softmax
from pepsearch.search.rankers import Ranker

_UNUSUAL_PART = 0.1
"""The prior weight of a class on a part where it can show but mostly does not."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    probabilities: np.ndarray
    """For each class. Exactly zero for one that the part rules out."""
    distances: np.ndarray
    """To each reference crop, from the nearest of the crops used."""
    used: np.ndarray
    """Which crops counted. One that is like nothing in the library does not, if another is."""


@dataclass(frozen=True)
class Judge:
    ranker: Ranker
    calibration: Calibration
    cards: list[Card]
    """One for each of the ranker's classes."""

    @classmethod
    def of(cls, ranker: Ranker, calibration: Calibration, classes: list[str], cards: Mapping[str, Card]) -> "Judge":
        return cls(ranker, calibration, [cards.get(id) or Card(id, id) for id in classes])

    def __call__(self, queries: np.ndarray, part: str | None = None, flawed: bool = False) -> Judgement:
        """`flawed` crops, which are too small, dark or blurred, are never `likely`."""
        limits = self.calibration
        scan = self.ranker.scan(queries)
        # A close match outweighs strangeness, or a class with one crop could never be found.
        known = (scan.strangeness <= limits.unknown_above) | (scan.scores.max(1) >= limits.familiar_above)
        used = known if known.any() else ~known
        scores = scan.scores[used].astype(np.float64).mean(axis=0)
        unaided = softmax(limits.sharpness * scores)
        weighted = (unaided + 1e-300) * [_weight(card, part) for card in self.cards]
        if not weighted.any():
            return Judgement("unknown", weighted, scan.distances[used].min(axis=0), used)
        probabilities = weighted / weighted.sum()
        best = int(probabilities.argmax())
        likely = (
            probabilities[best] >= (limits.healthy_above if is_healthy(self.cards[best]) else limits.likely_above)
            and scores[best] >= limits.familiar_above
            and self.cards[best].id in limits.trusted
            and not flawed
            # A disorder is diagnosed by ruling out infection, which a photo cannot do: a leaf often has both.
            and self.cards[best].kind != "disorder"
            # A mistaken tap on a part must not make a poor second choice look certain.
            and unaided[best] >= 0.5
            # Nor may one clear view outvote another that points elsewhere.
            and bool((softmax(limits.sharpness * scan.scores[used])[:, best] >= 0.05).all())
        )
        verdict: Verdict = "unknown" if not known.any() else "likely" if likely else "unsure"
        return Judgement(verdict, probabilities, scan.distances[used].min(axis=0), used)


def _weight(card: Card, part: str | None) -> float:
    if not part or not card.parts or part == card.parts[0]:
        return 1.0
    return _UNUSUAL_PART if part in card.parts else 0.0
