import streamlit as st

from pepsearch.guide.cards import PARTS
from pepsearch.library import backbones
from pepsearch.web import readiness, results, widgets
from pepsearch.web.picker import picker
from pepsearch.web.service import service

left, right = st.columns([5, 6], gap="medium")
with left:
    query = picker()
    part = None
    if query:
        part = st.segmented_control(
            "What is in the box? (optional)",
            PARTS,
            format_func=str.capitalize,
            width="stretch",
            key=f"part-{query.token.partition(':')[0]}",
        )
with right, widgets.explaining():
    searcher = readiness.searcher(st.session_state.get("backbone", ""))
    if searcher and query:
        results.show(searcher, query, part)
    elif searcher:
        widgets.panel("how", "how", conditions=searcher.conditions)
with right:
    readiness.footnote()
    with st.expander("Advanced"):
        titles = {"": "The usual"} | {name: one.title for name, one in backbones.every(service().library).items()}
        st.selectbox("Backbone", titles, format_func=titles.__getitem__, key="backbone")
