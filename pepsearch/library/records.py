"""What a library holds."""

from dataclasses import dataclass
from functools import cached_property

from pepsearch import files
from pepsearch.photos.box import Box, SizeWH


@dataclass(frozen=True, slots=True)
class Source:
    """Where photos came from, and what must be said when they are shown."""

    id: str
    credit: str = ""
    licence: str = ""
    note: str = ""


@dataclass(frozen=True, slots=True)
class Original:
    """A reference photo. Its id is the SHA-256 of its file."""

    id: str
    suffix: str
    name: str
    size: SizeWH
    source: Source
    group: str
    """Photos of one source with the same group show the same subject. Empty when it stands alone."""

    @property
    def subject(self) -> str:
        return f"{self.source.id}/{self.group}" if self.group else self.id


@dataclass(frozen=True)
class Crop:
    id: int
    photo: Original
    box: Box
    class_id: str

    @cached_property
    def key(self) -> str:
        """Names its pixels, so cached features follow a relabelling and never a move."""
        return files.digest(self.photo.id, self.box.xyxy)


@dataclass(frozen=True, slots=True)
class Change:
    """An entry of the history."""

    id: int
    at: str
    who: str
    summary: str
    undone: bool
