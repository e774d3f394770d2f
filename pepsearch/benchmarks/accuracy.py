"""Accuracy and verdicts: on held-out subjects of the library, and on photos from elsewhere."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from pepsearch.backbones import registry
from pepsearch.backbones.encoder import Encoder
from pepsearch.benchmarks.queries import Outcomes, Query, encoded, in_library, junk, labelled, not_plants, share
from pepsearch.evaluation.metrics import hits
from pepsearch.library.importing import import_path
from pepsearch.library.library import Library
from pepsearch.photos.box import Box
from pepsearch.progress import Progress, tracked
from pepsearch.search import held_out, rankers, references
from pepsearch.search import subjects as sameness
from pepsearch.search.calibration import Calibration, calibrate, is_healthy
from pepsearch.search.judge import Judge
from pepsearch.search.references import References
from pepsearch.search.searcher import Searcher

_BASELINE = "resnet50"
_PHOTOS_CROPPED_AGAIN = 200


class Study:
    """Every judge here is fitted and calibrated without the subjects that it is then asked about."""

    def __init__(self, library: Library, data: Path, progress: Progress):
        self.library, self.data, self.progress = library, data, progress
        self.cards, self.encoder = library.cards(), Encoder.load(registry.find(registry.DEFAULT), progress)
        self.found = found = references.load(library, self.encoder.backbone, True, progress)
        self.subjects = sameness.subjects(library, found.crops, progress)
        self.own = [Query.of(library.read(crop.photo), crop.box, [crop.class_id]) for crop in found.crops]
        self.whole = self._judge(np.arange(len(found.crops)))
        splits = tracked(held_out.splits(found.labels, self.subjects), "Calibrating each fold", progress)
        self.folds = [(self._judge(fitted), asked) for fitted, asked in splits]
        self.asked = np.concatenate([asked for _, asked in self.folds])
        self.held = Outcomes.joined([self._ask(judge, asked) for judge, asked in self.folds])

        others = labelled(data / "other-sources")
        vectors = encoded(self.encoder, others, progress)
        fresh, has_class = (
            ~in_library(library, found, others, vectors),
            np.array([bool(query.accepted) for query in others]),
        )
        rows = np.flatnonzero(fresh & has_class)
        self.others, self.other_vectors = [others[row] for row in rows], vectors[rows]
        self.left_out, self.confirming = int((~fresh).sum()), rows % 2 == 1
        self.elsewhere = Outcomes.of(self.whole, self.others, self.other_vectors)
        self.with_part = Outcomes.of(self.whole, self.others, self.other_vectors, with_part=True)
        self.lacking = Outcomes.of(self.whole, others, vectors)[fresh & ~has_class]

    def tables(self) -> Iterator[str]:
        for table in (
            self._accuracy,
            self._steps,
            self._verdicts,
            self._calibration,
            self._several,
            self._missing_classes,
        ):
            yield "\n".join(table()) + "\n"

    def _accuracy(self) -> Iterator[str]:
        yield f"| Set | Queries | Top-1 | Top-3 | The paper's method ({_BASELINE}) |\n| --- | --- | --- | --- | --- |"
        baseline = references.load(self.library, registry.find(_BASELINE), False, self.progress)
        yield _row(
            "Starter, held out", self.held.top1, self.held.top3, _cross_validated(baseline, self.subjects, "paper")
        )
        plantdoc = Library.open(self.library.cache / "plantdoc")
        import_path(plantdoc, self.data / "plantdoc", progress=self.progress)
        found = references.load(plantdoc, self.encoder.backbone, True, self.progress)
        subjects = sameness.subjects(plantdoc, found.crops, self.progress)
        by_paper = _cross_validated(
            references.load(plantdoc, registry.find(_BASELINE), False, self.progress), subjects, "paper"
        )
        yield _row("PlantDoc, held out", *_cross_validated(found, subjects, "tuned"), by_paper)
        paper = Judge.of(rankers.fit("paper", baseline), Calibration(sharpness=1), baseline.classes, self.cards)
        vectors = encoded(Encoder.load(registry.find(_BASELINE), self.progress), self.others, self.progress)
        for name, ours, with_part in (
            ("Other sources", self.elsewhere, False),
            ("With the part", self.with_part, True),
        ):
            theirs = Outcomes.of(paper, self.others, vectors, with_part)
            for half, rows in (("", np.arange(len(self.others))), (", confirming half", self.confirming)):
                yield _row(name + half, ours.top1[rows], ours.top3[rows], (theirs.top1[rows], theirs.top3[rows]))
        yield f"\nLeft out of other sources as near-duplicates of a reference: {self.left_out}."

    def _steps(self) -> Iterator[str]:
        yield "| Step, each added to the last | Starter | Other sources |\n| --- | --- | --- |"
        steps: list[tuple[str, str, list[str]]] = [
            ("DINOv2 features, the paper's vote", "paper", []),
            ("Learnt space, prototypes and neighbours", "tuned", []),
        ]
        names = list(self.found.views)
        steps += [(f"{name.capitalize()} views", "tuned", names[: count + 1]) for count, name in enumerate(names)]
        for title, method, views in steps:
            found = replace(self.found, views={name: self.found.views[name] for name in views})
            judge = Judge.of(rankers.fit(method, found), Calibration(), found.classes, self.cards)
            other = Outcomes.of(judge, self.others, self.other_vectors)
            yield f"| {title} | {_pair(*_cross_validated(found, self.subjects, method))} | {_pair(other.top1, other.top3)} |"

    def _verdicts(self) -> Iterator[str]:
        things = not_plants(self.data)
        refused = Outcomes.of(self.whole, things, encoded(self.encoder, things, self.progress))
        yield "| Set | `likely` | `likely` is right | `unknown` | Sick, but `likely` healthy |\n| --- | --- | --- | --- | --- |"
        for name, outcomes, queries in (
            ("Starter, held out", self.held, [self.own[row] for row in self.asked]),
            ("Other sources", self.elsewhere, self.others),
            ("With the part", self.with_part, self.others),
        ):
            sick = np.array([not any(is_healthy(self.cards[id]) for id in query.accepted) for query in queries])
            cells = (
                outcomes.likely,
                outcomes.top1[outcomes.likely],
                outcomes.unknown,
                (outcomes.likely & outcomes.said_healthy)[sick],
            )
            yield f"| {name} | {' | '.join(map(share, cells))} |"
        for name, outcomes in (("A class that the library lacks (snails)", self.lacking), ("Not plants", refused)):
            yield f"| {name} | {share(outcomes.likely)} | | {share(outcomes.unknown)} | |"
        searcher = Searcher(self.library)
        yield (
            "\nAlso: "
            + "; ".join(f"{name} gets `{searcher.search(image).verdict}`" for name, image in junk().items())
            + "."
        )

    def _calibration(self) -> Iterator[str]:
        yield "| Stated chance | Right, on the starter | Right, on other sources |\n| --- | --- | --- |"
        for low, high in ((0, 50), (50, 70), (70, 90), (90, 100)):
            cells = [
                share(
                    outcomes.top1[
                        (low < 100 * outcomes.confidence) & (100 * outcomes.confidence <= high) & ~outcomes.unknown
                    ]
                )
                for outcomes in (self.held, self.elsewhere)
            ]
            yield f"| {low} to {high} | {' | '.join(cells)} |"

    def _several(self) -> Iterator[str]:
        random = np.random.default_rng(0)
        same_photo = []
        for judge, asked in self.folds:
            rows = random.permutation(asked)[: _PHOTOS_CROPPED_AGAIN // len(self.folds)]
            crops = [self._closer(row, random) for row in rows for _ in range(3)]
            same_photo.append(
                (judge, crops[::3], encoded(self.encoder, crops, self.progress).reshape(len(rows), 3, -1))
            )
        trios = [
            [
                row,
                *random.choice(
                    [r for r, other in enumerate(self.others) if other.accepted == query.accepted and r != row],
                    2,
                    False,
                ),
            ]
            for row, query in enumerate(self.others)
        ]
        yield "| Searched together | Closer crops of one held-out photo | Other sources, photos of one class |\n| --- | --- | --- |"
        for count in (1, 2, 3):
            same = Outcomes.joined(
                [Outcomes.of(judge, queries, vectors[:, :count]) for judge, queries, vectors in same_photo]
            )
            apart = Outcomes.of(self.whole, self.others, self.other_vectors[np.array(trios)[:, :count]])
            yield f"| {count} | {share(same.top1)} | {share(apart.top1)} |"

    def _missing_classes(self) -> Iterator[str]:
        yield "| Class left out | `unknown` | `likely` |\n| --- | --- | --- |"
        every = []
        for label, id in enumerate(tracked(self.found.classes, "Leaving out each class", self.progress)):
            asked = np.flatnonzero(self.found.labels == label)
            every.append(self._ask(self._judge(np.flatnonzero(~np.isin(self.subjects, self.subjects[asked]))), asked))
            yield f"| {id} | {share(every[-1].unknown)} | {share(every[-1].likely)} |"
        yield f"| All | {share(Outcomes.joined(every).unknown)} | {share(Outcomes.joined(every).likely)} |"

    def _judge(self, rows: np.ndarray) -> Judge:
        part = self.found.subset(rows)
        return Judge.of(
            rankers.fit("tuned", part), calibrate(part, self.subjects[rows], self.cards), part.classes, self.cards
        )

    def _ask(self, judge: Judge, rows: np.ndarray) -> Outcomes:
        return Outcomes.of(judge, [self.own[row] for row in rows], self.found.vectors[rows])

    def _closer(self, row: int, random: np.random.Generator) -> Query:
        """A square such as a user might draw within a reference's box."""
        crop = self.found.crops[row]
        size = int(min(crop.box.width, crop.box.height) * random.uniform(0.6, 1))
        left, top = (int((side - size) * random.random()) for side in (crop.box.width, crop.box.height))
        return Query.of(
            self.library.read(crop.photo), Box(crop.box.left + left, crop.box.top + top, size), [crop.class_id]
        )


def _cross_validated(found: References, subjects: np.ndarray, method: str) -> tuple[np.ndarray, np.ndarray]:
    scores = held_out.rank(found, subjects, method).scores
    right = found.labels[:, None] == np.arange(len(found.classes))
    return hits(scores, right, 1), hits(scores, right, 3)


def _row(name: str, top1: np.ndarray, top3: np.ndarray, baseline: tuple[np.ndarray, np.ndarray]) -> str:
    return f"| {name} | {len(top1):,} | {share(top1)} | {share(top3)} | {_pair(*baseline)} |"


def _pair(top1: np.ndarray, top3: np.ndarray) -> str:
    return f"{100 * top1.mean():.1f} / {100 * top3.mean():.1f}"
