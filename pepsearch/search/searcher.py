"""The one search API, behind the page, the CLI and the HTTP route."""

import threading
from collections.abc import Sequence

import numpy as np

from pepsearch.backbones import model_file, registry
from pepsearch.backbones.encoder import Encoder
from pepsearch.backbones.registry import Backbone
from pepsearch.errors import LibraryError, PepSearchError
from pepsearch.guide.cards import PARTS
from pepsearch.library import backbones
from pepsearch.library.library import Library
from pepsearch.photos import quality
from pepsearch.photos.box import Box
from pepsearch.photos.photo import Photo, PhotoSource
from pepsearch.progress import Progress, silent
from pepsearch.search import fitting, rankers, references
from pepsearch.search.answer import Answer, Candidate, Match
from pepsearch.search.calibration import is_healthy
from pepsearch.search.fitting import Fit
from pepsearch.search.indexes import smallest
from pepsearch.search.references import References

MAX_K = 50
MAX_VIEWS = 4
CANDIDATES = 3

_PHOTOS_PER_CANDIDATE = 3
_FIRST_LOOK_CROPS = 300
_LEARNING = "PepSearch is still learning from its references, so this is a first guess. Ask again in a few minutes."
_LEFT_OUT = "One of the views is like nothing in the library, so it was left out."


class Searcher:
    """Searches one library with one backbone, by default the library's own choice. Threads can share it.

    It catches up with edits to the library before each search. With `follow=False` it leaves that to
    whoever calls `refresh`, as a server does in the background.
    """

    def __init__(
        self,
        library: Library,
        backbone: str | None = None,
        method: str | None = None,
        progress: Progress = silent,
        follow: bool = True,
    ):
        self.library = library
        self.backbone = backbones.find(library, backbone)
        self.method = method_for(self.backbone, method)
        self._progress, self._follow = progress, follow
        self._fit: Fit | None = None
        self._revision: int | None = None
        self._refitting = threading.Lock()
        if follow and not any(library.counts().values()):
            raise _empty()
        self._encoder = Encoder.load(self.backbone, progress)
        if follow:
            self.refresh(progress)

    @property
    def has_references(self) -> bool:
        return self._fit is not None

    @property
    def generation(self) -> float:
        """Changes whenever the same search might get another answer."""
        return self._fit.made_at if self._fit else 0

    @property
    def conditions(self) -> int:
        """How many classes, other than healthy ones, it can answer with."""
        return sum(not is_healthy(card) for card in self._fit.judge.cards) if self._fit else 0

    def search(self, photo: PhotoSource, box: Box | None = None, k: int = 10, part: str | None = None) -> Answer:
        """Search the box, or else the whole photo. `part` says what is in it: leaf, fruit, stem or insect."""
        return self.search_together([(photo, box)], k, part)

    def search_together(
        self,
        views: Sequence[PhotoSource | tuple[PhotoSource, Box | None]],
        k: int = 10,
        part: str | None = None,
    ) -> Answer:
        """One answer from several photos, or photos with boxes, of the same plant."""
        part = part.strip().lower() if part else None
        if not 1 <= len(views) <= MAX_VIEWS:
            raise PepSearchError(f"Give between 1 and {MAX_VIEWS} views of the plant.")
        if not 1 <= k <= MAX_K:
            raise PepSearchError(f"k must be between 1 and {MAX_K}.")
        if part and part not in PARTS:
            raise PepSearchError(f"The part must be one of {', '.join(PARTS)}.")
        crops, warnings = [], []
        for view in views:
            source, box = view if isinstance(view, tuple) else (view, None)
            photo = Photo.open(source)
            crops.append(photo.crop(box))
            warnings += quality.warnings(crops[-1], box or Box.whole(photo.size))
        if self._follow:
            self.refresh(self._progress)
        if not (fit := self._fit):
            raise _empty()

        judged = fit.judge(np.stack([self._encoder.encode(crop) for crop in crops]), part, bool(warnings))
        possible = [label for label in np.argsort(-judged.probabilities, kind="stable") if judged.probabilities[label]]
        if not possible:
            raise PepSearchError(f"No class of this library shows on the {part}. Search without naming a part.")
        distances = np.where(judged.probabilities[fit.labels] > 0, judged.distances, np.inf)
        return Answer(
            verdict="unknown" if all(map(quality.is_blank, crops)) else judged.verdict,
            candidates=tuple(
                Candidate(
                    fit.judge.cards[label],
                    float(judged.probabilities[label]),
                    self._closest(fit, label, distances),
                )
                for label in possible[:CANDIDATES]
            ),
            matches=self._matches(fit, smallest(distances, k), distances),
            warnings=tuple(
                dict.fromkeys(warnings + [_LEFT_OUT] * (not judged.used.all()) + [_LEARNING] * fit.learning)
            ),
            crops=tuple(crops),
            conditions=self.conditions,
            calibrated=fit.judge.calibration.calibrated,
        )

    def refresh(self, progress: Progress = silent, thorough: bool = True) -> None:
        """Catch up with the library. Unless `thorough`, put off new views and keep the last thresholds."""
        with self._refitting:
            revision = self.library.revision
            if revision == self._revision:
                return
            crops, tuned = self.library.crops(), self.method == "tuned"
            if tuned and (saved := fitting.saved(self.library, self.backbone, crops)):
                self._fit, self._revision = saved, revision
                return
            first_look = tuned and not (thorough or self._fit)
            if first_look and references.missing(self.library, self.backbone, crops) > 1.5 * _FIRST_LOOK_CROPS:
                few = references.sample(crops, _FIRST_LOOK_CROPS)
                self._refit(references.load(self.library, self.backbone, False, progress, crops=few), progress)
            found = references.load(self.library, self.backbone, tuned, progress, thorough, crops)
            self._refit(found, progress, None if thorough else self._fit)
            self._revision = revision if thorough else None
            if tuned and thorough and self._fit and not self._fit.learning:
                fitting.save(self.library, self.backbone, self._fit)

    def _refit(self, found: References, progress: Progress, earlier: Fit | None = None) -> None:
        self._fit = (
            fitting.fit(self.library, self.backbone, self.method, found, progress, earlier) if found.crops else None
        )

    def _closest(self, fit: Fit, label: int, distances: np.ndarray) -> tuple[Match, ...]:
        """The class's nearest crops, one from each photo."""
        members = fit.members[label]
        best: dict[str, int] = {}
        for row in members[smallest(distances[members], MAX_K)]:
            best.setdefault(fit.crops[row].photo.id, row)
        return self._matches(fit, np.array(list(best.values())[:_PHOTOS_PER_CANDIDATE]), distances)

    def _matches(self, fit: Fit, rows: np.ndarray, distances: np.ndarray) -> tuple[Match, ...]:
        return tuple(
            Match(crop, fit.judge.cards[fit.labels[row]], float(distances[row]), self.library.path(crop.photo))
            for row in rows
            if np.isfinite(distances[row])
            for crop in [fit.crops[row]]
        )


def method_for(backbone: Backbone, method: str | None) -> str:
    """Unless told otherwise, the search paper's backbones run its method."""
    if method not in (None, *rankers.METHODS):
        raise PepSearchError(f"The method must be one of {', '.join(rankers.METHODS)}.")
    return method or ("paper" if backbone.name in registry.OF_THE_PAPER else "tuned")


def is_prepared(library: Library, name: str | None) -> bool:
    """Whether a searcher would start in seconds: its model is converted and its features are nearly all cached."""
    backbone = backbones.find(library, name)
    return model_file.exists(backbone) and references.missing(library, backbone, library.crops()) <= 20


def _empty() -> LibraryError:
    return LibraryError("The library has no references. Run `pepsearch starter` or `pepsearch import` first.")
