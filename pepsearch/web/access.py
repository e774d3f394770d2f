"""The curator key, and the signed cookie by which a browser remembers that it was given."""

import base64
import functools
import hmac
import secrets
from collections.abc import Mapping
from pathlib import Path

from pepsearch import files, settings
from pepsearch.web.service import service


def key() -> str:
    return settings.curator_key() or _secret("curator-key")


def cookie_name() -> str:
    """Its own for each library, since browsers share cookies between the ports of one host."""
    return f"pepsearch-{files.digest(service().library.folder)[:8]}"


def is_key(guess: str) -> bool:
    return hmac.compare_digest(guess.encode(), key().encode())


def cookie_for(name: str) -> str:
    """Signed with a second secret too, so that forging cookies is no way to guess a weak key."""
    encoded = base64.b16encode(name.encode()).decode()
    signature = hmac.new(_secret("cookie-secret").encode(), f"{encoded}.{key()}".encode(), "sha256")
    return f"{encoded}.{signature.hexdigest()}"


def curator_of(cookies: Mapping[str, str]) -> str | None:
    cookie = cookies.get(cookie_name(), "")
    try:
        name = base64.b16decode(cookie.partition(".")[0]).decode()
    except ValueError:
        return None
    return name if name and hmac.compare_digest(cookie.encode(), cookie_for(name).encode()) else None


@functools.cache
def _secret(name: str) -> str:
    path: Path = service().library.folder / name
    if not path.exists() or not path.read_text().strip():
        with files.replacing(path) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_text(secrets.token_urlsafe(24))
    return path.read_text().strip()
