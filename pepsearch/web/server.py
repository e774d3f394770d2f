"""Starting and stopping the server, and telling the operator where it is."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import quote

import ifaddr
import segno
import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import net_util

from pepsearch.web import access
from pepsearch.web.routes.handling import error
from pepsearch.web.service import service


def _only_curators_upload(app: ASGIApp) -> ASGIApp:
    """Streamlit would hold any visitor's uploads in memory, though only the Curate page asks for them."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        uploading = scope["type"] == "http" and "/_stcore/upload_file" in scope["path"]
        if uploading and not access.curator_of(Request(scope).cookies):
            await error(403, "Only a curator can upload files.")(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


# Streamlit leaves its own JavaScript uncompressed, which nearly triples a first visit.
MIDDLEWARE = [Middleware(_only_curators_upload), Middleware(GZipMiddleware, compresslevel=6)]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    # Asked from a foreign origin, Streamlit would reach out to learn this machine's addresses. No option stops it.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    service()
    _announce(st.get_option("server.address"), st.get_option("server.port"))
    yield
    service().stop()


def _announce(host: str | None, port: int) -> None:
    shared = host not in ("127.0.0.1", "localhost", "::1")
    host = _own_address() if host in (None, "0.0.0.0", "::") else str(host)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    print(f"\nCurators (keep this link private): {url}/curator?key={quote(access.key(), safe='')}\n")
    if shared:
        with suppress(UnicodeEncodeError):
            segno.make(url).terminal(compact=True)
    print(f"PepSearch is at {url}\n")
    sys.stdout.flush()


def _own_address() -> str:
    """This machine's address on its network. Those of home and office networks come first."""
    found = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]
    usable = [address for address in found if not address.startswith(("127.", "169.254."))]
    return min(usable, key=lambda a: (not a.startswith("192.168."), a.startswith("172.")), default="127.0.0.1")
