"""Large libraries of made-up photos, whose cached features are a real library's with noise added."""

import numpy as np
from PIL import Image

from pepsearch.backbones import registry
from pepsearch.benchmarks.timing import Bench
from pepsearch.library.feature_cache import features
from pepsearch.library.library import Library
from pepsearch.library.records import Crop
from pepsearch.photos.box import Box
from pepsearch.photos.photo import Photo
from pepsearch.photos.views import VIEWS
from pepsearch.progress import tracked
from pepsearch.search.references import VIEWED_CROPS, crop_features, sample

_CROPS_PER_PHOTO = 6  # As in the search paper.


def enlarged(bench: Bench, references: int) -> Library:
    large = Library.open(bench.scratch / f"library-{references}")
    if large.revision:
        return large
    backbone, random = registry.find(registry.DEFAULT), np.random.default_rng(0)
    real = crop_features(bench.library, backbone, bench.library.crops(), bench.progress)
    spread, model_of = real.vectors.std(axis=0, dtype=np.float32), {}
    with large.edit("benchmark", "Made up") as editor:
        for number in tracked(range(references), "Making a large library", bench.progress):
            row, place = number % len(real.crops), number % _CROPS_PER_PHOTO
            if not place:
                noise = Image.fromarray(random.integers(0, 256, (16, 16 * _CROPS_PER_PHOTO, 3), np.uint8))
                photo = editor.add_photo(Photo.open(noise), str(number), real.crops[row].photo.source)[0]
            box = Box(16 * place, 0, 16)
            editor.add_crop(photo, box, real.crops[row].class_id)
            model_of[photo.id, box] = row

    def made_up(photo: Photo, crop: Crop) -> np.ndarray:
        return noisy(real.vectors[model_of[crop.photo.id, crop.box]], spread, random)

    crops = large.crops()
    features(large, backbone.key, crops, made_up, "Making up features", bench.progress)
    for view in VIEWS:
        features(large, f"{backbone.key}-{view}", sample(crops, VIEWED_CROPS), made_up)
    return large


def noisy(vectors: np.ndarray, spread: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return vectors + 0.5 * spread * random.standard_normal(vectors.shape, np.float32)
