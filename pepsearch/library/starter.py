"""The starter library: public photos listed in assets/starter.csv."""

import csv
import shutil
import tomllib
from collections import defaultdict
from pathlib import Path, PurePosixPath

from pepsearch import files, settings
from pepsearch.errors import LibraryError
from pepsearch.library import download, importing
from pepsearch.library.download import PinnedFile
from pepsearch.library.formats import yolo
from pepsearch.library.formats.entries import Dataset, Entry, Label
from pepsearch.library.library import Library
from pepsearch.library.records import Source
from pepsearch.photos.photo import Photo
from pepsearch.progress import Progress, silent

WHO = "starter"
_FRUIT_CLASSES = {0: "anthracnose", 1: "healthy-fruit", 2: "fruit-fly-damage"}
_SMALLEST_BOX = 64

Row = dict[str, str]


def sources() -> dict[str, Source]:
    listed = tomllib.loads((settings.ASSETS / "starter-sources.toml").read_text("utf-8"))
    return {id: Source(id, **fields) for id, fields in listed.items()}


def pending(library: Library) -> list[str]:
    """The sources that a start of the app should add: all to a new library, the rest to one begun with them."""
    if library.revision and not library.setting("starter"):
        return []
    return [id for id in sources() if not library.setting(f"starter/{id}")]


def install(
    library: Library, only: list[str] | None = None, progress: Progress = silent, listing: Path | None = None
) -> dict[str, str]:
    """Add the starter's photos that the library lacks. Returns why each source that failed did so."""
    rows = defaultdict(list)
    with (listing or settings.ASSETS / "starter.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            rows[row["source"]].append(row)
    with library.edit(WHO, "Began the starter library") as editor:
        editor.set("starter", "begun")
    failures = {}
    for id in rows if only is None else only:
        try:
            _install_source(library, sources()[id], rows[id], progress)
        except (LibraryError, OSError) as error:
            failures[id] = str(error)
    return failures


def example_box(class_id: str) -> tuple[float, float, float]:
    """Where an example's symptom is: the centre as fractions of the photo, and the size as one of its short side."""
    return {"anthracnose": (0.3, 0.56, 0.2), "cercospora-leaf-spot": (0.26, 0.53, 0.2)}.get(class_id, (0.5, 0.48, 0.9))


def examples(library: Library) -> dict[str, Path]:
    """Photos to try, by their class. They are never references."""
    return {path.stem: path for path in sorted((library.folder / "examples").glob("[!.]*.jpg"))}


def _install_source(library: Library, source: Source, rows: list[Row], progress: Progress) -> None:
    # A photo that is already here may have been curated since, so it is left alone.
    here = {
        PurePosixPath(photo.name).with_suffix("")
        for photo in library.photos()
        if photo.source.id == source.id and library.path(photo).exists()
    }
    rows = [
        row
        for row in rows
        if (row["class"] not in examples(library) if row["role"] == "example" else _stem(row) not in here)
    ]
    downloads = library.cache / "downloads" / source.id
    pinned = [PinnedFile(row["repo"], row["commit"], row["path"], row["blob"]) for row in rows]
    paths = download.obtain(pinned, downloads, f"Downloading {source.id}", progress)
    located = [(row, paths[file]) for row, file in zip(rows, pinned, strict=True)]
    label_files = {_stem(row): path for row, path in located if row["role"] == "yolo-labels"}
    dataset = Dataset("the starter library")
    for row, path in located:
        if row["role"] == "example":
            files.write(library.folder / "examples" / f"{row['class']}.jpg", path.read_bytes())
        elif row["role"] == "reference":
            labels = [Label(row["class"])] if row["class"] else _boxes(label_files[_stem(row)], Photo.open(path))
            if labels:
                dataset.entries[path] = Entry(path, _name(row), labels, group=row["group"])
    importing.add(library, dataset, source, WHO, progress)
    with library.edit(WHO, f"Finished the starter source {source.id}") as editor:
        editor.set(f"starter/{source.id}", "done")
    shutil.rmtree(downloads, ignore_errors=True)


def _name(row: Row) -> str:
    """File names repeat from class to class."""
    return "/".join(filter(None, (row["class"], PurePosixPath(row["path"]).name)))


def _stem(row: Row) -> PurePosixPath:
    """Shared by a photo and its label file."""
    return PurePosixPath(_name(row)).with_suffix("")


def _boxes(label_file: Path, photo: Photo) -> list[Label]:
    labels = [yolo.parse(line, _FRUIT_CLASSES) for line in label_file.read_text().splitlines() if line.strip()]
    return [label for label in labels if max((box := label.box(photo)).width, box.height) >= _SMALLEST_BOX]
