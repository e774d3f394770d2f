"""Pieces that several pages use."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from pepsearch.errors import PepSearchError
from pepsearch.guide.cards import Card
from pepsearch.library.editor import Editor
from pepsearch.web import access
from pepsearch.web.jobs import Job
from pepsearch.web.rendering import render, static
from pepsearch.web.service import service


def panel(template: str, key: str, on_action: Callable[..., None] | None = None, **values: Any) -> None:
    """Show a template. A tap on a `data-action` calls `on_action(action, *values)` before the next run."""

    def tapped() -> None:
        if on_action and (action := st.session_state[key].get("action")):
            with explaining(later=True):
                on_action(*map(str, action))

    component = st.components.v2.component("panel", js=static("photo.js", "panel.js"), isolate_styles=False)
    component(key=key, data=render(template, **values), on_action_change=tapped)


def literal(text: str) -> str:
    """Text for a Streamlit element that would read it as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", "\\\\\\1\u2060", " ".join(text.split()))


def notice(text: str) -> None:
    """Shown on the next run, so that it outlasts `st.rerun`."""
    st.session_state["notice"] = (st.toast, text)


@contextmanager
def explaining(later: bool = False) -> Iterator[None]:
    """Turn an expected failure into its sentence: here, or `later` at the top of the next run."""
    if not later and (waiting := st.session_state.pop("notice", None)):
        waiting[0](literal(waiting[1]))
    try:
        yield
    except PepSearchError as error:
        if later:
            st.session_state["notice"] = (st.error, str(error))
        else:
            st.error(literal(str(error)))


def curator() -> str | None:
    return access.curator_of(st.context.cookies)


def require_curator() -> str:
    """Every action that changes the library or starts a long job calls this itself."""
    if who := curator():
        return who
    raise PepSearchError("Only a curator can do this. Sign in on the Curate page.")


def signed_in(reason: str) -> bool:
    """Whether a curator is looking. Anyone else is shown the sign-in form."""
    if not curator():
        panel("sign_in", "sign_in", reason=reason)
    return bool(curator())


@contextmanager
def curating(summary: str) -> Iterator[Editor]:
    with service().library.edit(require_curator(), summary) as editor:
        yield editor
    notice(summary)


def class_select(
    label: str, cards: Mapping[str, Card], key: str, selected: str | None = None, new: bool = True
) -> str | None:
    """A class id, or with `new` any name that the curator types."""
    ids = sorted(cards, key=lambda id: cards[id].name.casefold())
    return st.selectbox(
        label,
        ids,
        index=ids.index(selected) if selected in ids else None,
        format_func=lambda id: cards[id].name if id in cards else id,
        placeholder="Choose, or type a new class" if new else "Choose a class",
        accept_new_options=new,
        key=key,
    )


def pager(total: int, size: int, key: str) -> int:
    """The offset of the page that the user is on."""
    pages = math.ceil(total / size)
    if pages < 2:
        return 0
    return size * (st.number_input(f"Page, of {pages}", 1, pages, key=f"{key}-{pages}", width=200) - 1)


def progress_bar(step: str, done: int, total: int) -> None:
    st.progress(
        min(done / total, 1.0) if total else 0,
        literal(f"{step}: {done:,} of {total:,}" if total else f"{step}…"),
    )


def job_status(job: Job) -> None:
    """Follow a running job, and run the page again when it ends."""

    @st.fragment(run_every=1)
    def follow() -> None:
        if not job.running:
            st.rerun()
        progress_bar(*job.step)
        if curator() and st.button("Cancel"):
            require_curator()
            job.cancel()

    if job.running:
        follow()
    elif job.error:
        st.warning(literal(job.error))
