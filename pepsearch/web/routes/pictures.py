"""Reference photos, resized and stripped of their metadata. An original's own bytes are never served."""

from collections.abc import Callable
from contextlib import suppress

from PIL import Image
from starlette.requests import Request
from starlette.responses import Response

from pepsearch import files
from pepsearch.errors import PhotoError
from pepsearch.library import starter
from pepsearch.photos.photo import Photo, encode
from pepsearch.web.service import service

_LONGEST_AND_QUALITY = {"small": (224, 55), "large": (1200, 72)}


def photo(request: Request) -> Response:
    library = service().library
    for original in library.photos(request.path_params["id"]):
        return _resized(request, original.id, lambda: library.read(original))  # noqa: B023
    return Response(status_code=404)


def example(request: Request) -> Response:
    path = starter.examples(service().library).get(request.path_params["id"])
    return _resized(request, f"example-{path.stem}", lambda: Photo.open(path)) if path else Response(status_code=404)


def crop(request: Request) -> Response:
    library = service().library
    found = library.browse(ids=[request.path_params["id"]])[0]
    if not found or found[0].key != request.path_params["key"]:
        return Response(status_code=404)
    return _cached(f"{found[0].photo.id}-{found[0].key}", lambda: library.read(found[0].photo).crop(found[0].box), 80)


def _resized(request: Request, name: str, read: Callable[[], Photo]) -> Response:
    size = request.path_params["size"]
    if size not in _LONGEST_AND_QUALITY:
        return Response(status_code=404)
    longest, quality = _LONGEST_AND_QUALITY[size]
    return _cached(f"{name}-{longest}", lambda: read().preview(longest), quality)


def _cached(name: str, draw: Callable[[], Image.Image], quality: int) -> Response:
    path = service().library.cache / "pictures" / f"{name}.webp"
    try:
        content = Photo.open(path).checked().content
    except PhotoError:  # Not drawn yet, or damaged.
        try:
            content = encode(draw(), quality=quality)
        except PhotoError:
            return Response(status_code=404)
        with suppress(OSError):
            files.write(path, content)
    return Response(content, media_type="image/webp", headers={"Cache-Control": "private, max-age=2592000, immutable"})
