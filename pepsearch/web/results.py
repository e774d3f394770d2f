"""The answer to a query, and the user's way from it to a decision."""

import streamlit as st

from pepsearch.cases.store import MAX_NOTE
from pepsearch.search.answer import Answer, Candidate
from pepsearch.search.searcher import Searcher
from pepsearch.web import widgets
from pepsearch.web.picker import Query
from pepsearch.web.service import service


def show(searcher: Searcher, query: Query, part: str | None) -> None:
    k = st.session_state.get("k", 10)
    answer = _answer(searcher, query, k, part)
    cards = service().library.cards()

    def act(action: str, value: str) -> None:
        st.session_state["step"] = (query.token, action, value)

    token, action, value = st.session_state.get("step", ("", "", ""))
    action = action if token == query.token else ""
    widgets.panel(
        "results",
        "results",
        act,
        token=query.token,
        answer=answer,
        cards=cards,
        counts=service().library.counts(),
        choice=cards.get(value, False) if action == "choose" else None,
        compared=_pair(answer, value.split()) if action == "compare" else None,
        part=part,
        backbone=searcher.backbone.name,
        note_limit=MAX_NOTE,
    )
    widgets.panel("matches", "matches", token=query.token, answer=answer)
    st.slider("How many photos", 1, 50, 10, key="k")


def _answer(searcher: Searcher, query: Query, k: int, part: str | None) -> Answer:
    """Kept for the visit, so that Compare and This is it do not search again."""
    asked = (query.token, k, part, searcher.backbone.name, searcher.generation)
    if st.session_state.get("answer", [None])[0] != asked:
        st.session_state["answer"] = (asked, searcher.search_together(query.crops, k, part))
    return st.session_state["answer"][1]


def _pair(answer: Answer, ids: list[str]) -> list[Candidate]:
    """The candidates named, made up to two with the likeliest of the rest."""
    two = sorted(answer.candidates, key=lambda candidate: candidate.card.id not in ids)[:2]
    return sorted(two, key=lambda candidate: -candidate.probability) if len(two) == 2 else []
