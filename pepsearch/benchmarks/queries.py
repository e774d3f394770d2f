"""Sets of queries with their right answers, and what a judge made of them."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from pepsearch.backbones.encoder import Encoder
from pepsearch.evaluation.metrics import hits
from pepsearch.library.library import Library
from pepsearch.photos import quality
from pepsearch.photos.box import Box
from pepsearch.photos.photo import Photo
from pepsearch.progress import Progress, tracked
from pepsearch.search.calibration import is_healthy, wilson
from pepsearch.search.indexes import CosineIndex
from pepsearch.search.judge import Judge
from pepsearch.search.references import References
from pepsearch.search.subjects import alike, pattern, patterns


@dataclass(frozen=True)
class Query:
    crop: Image.Image
    flawed: bool
    accepted: tuple[str, ...] = ()
    part: str = ""

    @classmethod
    def of(cls, photo: Photo, box: Box | None = None, accepted: Sequence[str] = (), part: str = "") -> "Query":
        crop = photo.crop(box)
        return cls(crop, bool(quality.warnings(crop, box or Box.whole(photo.size))), tuple(accepted), part)


@dataclass(frozen=True)
class Outcomes:
    """A value for each query."""

    top1: np.ndarray
    top3: np.ndarray
    confidence: np.ndarray
    likely: np.ndarray
    unknown: np.ndarray
    said_healthy: np.ndarray

    @classmethod
    def of(cls, judge: Judge, queries: Sequence[Query], vectors: np.ndarray, with_part: bool = False) -> "Outcomes":
        """`vectors` holds a vector for each query, or several to search together."""
        judged = [
            judge(np.atleast_2d(vector), query.part if with_part else None, flawed=query.flawed)
            for query, vector in zip(queries, vectors, strict=True)
        ]
        chances = np.array([one.probabilities for one in judged])
        right = np.array([[card.id in query.accepted for card in judge.cards] for query in queries]) & (chances > 0)
        return cls(
            hits(chances, right, 1),
            hits(chances, right, 3),
            chances.max(axis=1),
            np.array([one.verdict == "likely" for one in judged]),
            np.array([one.verdict == "unknown" for one in judged]),
            np.array([is_healthy(judge.cards[best]) for best in chances.argmax(axis=1)]),
        )

    @classmethod
    def joined(cls, parts: Sequence["Outcomes"]) -> "Outcomes":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __getitem__(self, rows: slice | np.ndarray) -> "Outcomes":
        return Outcomes(*(getattr(self, field.name)[rows] for field in fields(self)))


def share(flags: np.ndarray) -> str:
    """A percentage with its 95% interval."""
    low, high = wilson(int(flags.sum()), len(flags))
    return f"{100 * flags.mean():.1f} ({100 * low:.0f}–{100 * high:.0f})" if len(flags) else "none"


def encoded(encoder: Encoder, queries: Sequence[Query], progress: Progress) -> np.ndarray:
    return np.stack([encoder.encode(query.crop) for query in tracked(queries, "Searching", progress)])


def labelled(folder: Path) -> list[Query]:
    """Photos listed in labels.csv, with the columns file, part and accept (class ids, joined by `|`)."""
    with (folder / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        return [
            Query.of(Photo.open(folder / row["file"]), None, [id for id in row["accept"].split("|") if id], row["part"])
            for row in csv.DictReader(file)
        ]


def not_plants(data: Path) -> list[Query]:
    return [Query.of(Photo.open(path)) for path in sorted((data / "not-plants").iterdir())]


def in_library(library: Library, found: References, queries: list[Query], vectors: np.ndarray) -> np.ndarray:
    """Whether each query is a near-duplicate of a reference. The features are the default backbone's."""
    own, theirs = patterns(library, found.crops), np.stack([pattern(query.crop) for query in queries])
    distances, nearest = CosineIndex(found.vectors).nearest(vectors, 10)
    return np.any([alike(1 - d, theirs, own[rows]) for d, rows in zip(distances.T, nearest.T, strict=True)], axis=0)


def junk() -> dict[str, Image.Image]:
    text = Image.new("RGB", (600, 800), "white")
    for line in range(24):
        ImageDraw.Draw(text).text(
            (20, 10 + 32 * line), f"Line {line} of a message about the weather", "black", font_size=26
        )
    noise = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    return {"a blank frame": Image.new("RGB", (300, 300), "grey"), "noise": Image.fromarray(noise), "text": text}
