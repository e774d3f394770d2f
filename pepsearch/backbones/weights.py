"""Where a backbone's weights come from, and how to tell one set from another."""

import functools
from dataclasses import dataclass
from pathlib import Path

from pepsearch import files, settings
from pepsearch.errors import BackboneError


@dataclass(frozen=True)
class Weights:
    """An official Keras file; with `repo`, a Hugging Face checkpoint; with `folder`, a model fine-tuned here."""

    file: str
    repo: str = ""
    revision: str = ""
    sha256: str = ""
    folder: Path | None = None

    @property
    def local(self) -> Path | None:
        """The copy in the user's weights folder, which comes before any download."""
        folder = None if self.folder else settings.weights_folder()
        path = folder / self.repo / self.file if folder else None
        return path if path and path.is_file() else None

    @property
    def identity(self) -> str:
        if local := self.local:
            return _checksum(local, local.stat().st_mtime_ns)
        return self.sha256 or self.file

    @property
    def remedy(self) -> str:
        if self.folder:
            return "Restore it from a backup, or switch to another backbone."
        host = "huggingface.co" if self.repo else "storage.googleapis.com"
        return (
            f"Try again where {host} can be reached, or put {Path(self.repo, self.file).as_posix()} "
            "in a folder and name that folder in PEPSEARCH_WEIGHTS."
        )

    def checkpoint(self) -> Path:
        """The file, checked against its checksum. One from Hugging Face is downloaded if need be."""
        if self.folder:
            path = self.folder / self.file
            if not path.exists() or files.sha256(path) != self.sha256:
                raise BackboneError("its file is missing or damaged")
            return path
        if local := self.local:
            return local
        from huggingface_hub import hf_hub_download

        path = Path(hf_hub_download(self.repo, self.file, revision=self.revision, local_files_only=settings.offline()))
        if files.sha256(path) != self.sha256:
            path.resolve().unlink()
            raise BackboneError("the downloaded file was damaged")
        return path


@functools.cache
def _checksum(path: Path, modified_ns: int) -> str:
    return files.sha256(path)
