import streamlit as st

from pepsearch.web.evaluate import classifiers, search, switching

SECTIONS = {"Search": search.show, "Classifiers": classifiers.show, "Backbone in use": switching.show}

st.title("How well does it work?")
section = st.pills(
    "Section", SECTIONS, default="Search", required=True, label_visibility="collapsed", key="show", bind="query-params"
)
SECTIONS[section or "Search"]()
