"""Two plain pages that need no Streamlit: signing in, and reading a case by its link."""

from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from pepsearch.web import access
from pepsearch.web.rendering import render
from pepsearch.web.routes import limits
from pepsearch.web.routes.handling import read_form
from pepsearch.web.service import service

_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Frame-Options": "DENY"}
_REMEMBER_S = 30 * 24 * 3600


async def sign_in(request: Request) -> Response:
    given = await read_form(request, most_bytes=10_000) if request.method == "POST" else request.query_params
    if not limits.allows(limits.WRONG_KEYS, request):
        return _page(429, message="Too many wrong keys. Wait a minute and try again.")
    if not access.is_key(str(given.get("key", "")).strip()):
        limits.count(limits.WRONG_KEYS, request)
        return _page(403, message="That is not the curator key.", reason="Try again.")
    response = RedirectResponse("/curate", 303, _PRIVATE)
    response.set_cookie(
        access.cookie_name(),
        access.cookie_for(str(given.get("name", "")).strip()[:60] or "A curator"),
        max_age=_REMEMBER_S,
        httponly=True,
        secure=request.url.scheme == "https",
    )
    return response


def case(request: Request) -> Response:
    found = service().cases.find(request.path_params["token"])
    if not found:
        return _page(404, message="There is no case at this link. It may have been withdrawn or discarded.")
    if request.method == "POST":
        service().cases.withdraw(found)
        return _page(200, message="Your case and its photo are deleted.")
    return _page(200, "case", case=found, cards=service().library.cards())


def _page(status: int, template: str = "page", **values: Any) -> Response:
    return HTMLResponse(render(template, **values), status, _PRIVATE)
