"""The search paper's experiments: every backbone, class by class."""

import streamlit as st

from pepsearch.backbones import registry
from pepsearch.evaluation import tables
from pepsearch.evaluation.results import Result, latest
from pepsearch.library import backbones
from pepsearch.web import charts, widgets
from pepsearch.web.service import service

MEASURES = {"top-1": "First answer", "top-3": "First three", "precision at 10": "Paper's top-10"}


def show() -> None:
    library = service().library
    every = latest(library)
    _origin(every)
    _runner(every)

    if every:
        st.header("By photo, and by the paper's protocol")
        st.write(
            "The paper leaves out only the query crop, so other crops and copies of the same photo can answer for it; "
            "**by photo** leaves them all out. Neither measures photos from another farm, which are much harder."
        )
        overall = tables.overall(every)
        charts.show(charts.protocols(overall), overall, "overall", height=130 + 30 * len(overall))

        measured = list(dict.fromkeys(result["protocol"] for result in every))
        st.header("Each class")
        with st.container(horizontal=True):
            protocol = st.segmented_control("Protocol, from here on", measured, default=measured[0], required=True)
            measure = st.segmented_control(
                "Measure", MEASURES, default="top-1", format_func=MEASURES.__getitem__, required=True
            )
        shown = [result for result in every if result["protocol"] == protocol]
        per_class = tables.per_class(shown, library.cards())
        st.caption("In percent, with each class's number of crops in brackets. Lines on the bars are 95% intervals.")
        charts.show(
            charts.heat_map(per_class, measure), per_class, "per-class", height=140 + 30 * per_class["class"].nunique()
        )
        charts.show(charts.class_bars(per_class, measure), per_class, "per-class-bars", height=600)

        st.header("Against k")
        st.caption("The paper's accuracy (Equation 2): the share of the k nearest crops that are of the query's class.")
        against_k = tables.against_k(shown)
        charts.show(charts.against_k(against_k), against_k, "against-k")

        st.header("What is taken for what")
        _confusion(shown)

        st.header("Against time")
        timed = tables.overall(shown)
        charts.show(charts.against_time(timed), timed, "against-time")

    st.header("Published by Yin et al. 2020")
    _published()


def _origin(results: list[Result]) -> None:
    dates = {kind: max(r["date"] for r in results if r["origin"] == kind) for kind in {r["origin"] for r in results}}
    if not results:
        st.info("This library has not been evaluated. The stored run is of the untouched starter library only.")
    if "stored" in dates:
        st.caption(f"A stored run of {dates['stored']} on the starter library. Its times are from another machine.")
    if "own" in dates:
        st.caption(f"Measured here on {dates['own']}.")
    if "outdated" in dates:
        st.warning("Some results are out of date: the library or a model has changed since they were measured.")


def _runner(results: list[Result]) -> None:
    job = service().jobs["evaluate"]
    widgets.job_status(job)
    failures = {line["backbone"]: line["error"] for line in job.results if "error" in line}
    for reason in failures.values():
        st.warning(widgets.literal(f"Unavailable: {reason}"))
    with st.expander("Run it afresh", expanded=not results):
        for name in [name for name in registry.BACKBONES if name not in {r["backbone"] for r in results}]:
            backbone = registry.find(name)
            remedy = f" If its weights cannot be fetched: {backbone.weights.remedy}" * (not backbone.weights.repo)
            st.text(f"{backbone.title} has not been measured.{remedy}")
        if widgets.signed_in("Only a curator can start a run."):
            every = backbones.every(service().library)
            names = st.multiselect("Backbones", every, list(every), format_func=lambda name: every[name].title)
            method = st.selectbox("Method", ["Each backbone's own", "paper", "tuned"])
            if st.button("Run", type="primary", disabled=job.running or not names):
                widgets.require_curator()
                options = [f"--backbone={name}" for name in names] + [f"--method={method}"] * (" " not in method)
                job.start("evaluate", "--afresh", "--protocol=by-photo", "--protocol=paper", *options)
                st.rerun()


def _confusion(results: list[Result]) -> None:
    library = service().library
    cards = library.cards()
    result = results[st.selectbox("Backbone", range(len(results)), format_func=lambda i: tables.title(results[i]))]
    counts = tables.confusion(result["confusion"], list(result["per_class"]), cards)
    charts.show(charts.confusion(counts), counts.reset_index(), "confusion", height=260 + 26 * len(counts))
    ids = list(result["per_class"])
    mistakes = [
        (n, true, said)
        for true, row in enumerate(result["confusion"])
        for said, n in enumerate(row)
        if n and true != said
    ]
    if mistakes:
        _, true, said = st.selectbox(
            "The crops that were confused",
            sorted(mistakes, reverse=True),
            format_func=lambda m: f"{counts.index[m[1]]} taken for {counts.index[m[2]]} ({m[0]})",
        )
        crops = [crop for crop in library.browse(ids[true])[0] if result["confused"].get(crop.key) == ids[said]]
        start = widgets.pager(len(crops), 48, "confused")
        widgets.panel("crops", "confused", crops=[(crop, "") for crop in crops[start : start + 48]], cards=cards)


def _published() -> None:
    st.warning(
        "These are the paper's own figures, in percent, on its private photos and by its protocol. "
        "PepSearch did not measure them, and they cannot be compared with the charts above."
    )
    captions = {3: "Table 3: diseases, top-10", 4: "Table 4: pests, top-10", 5: "Table 5: search against a CNN"}
    for tab, number in zip(st.tabs(list(captions.values())), captions, strict=True):
        with tab:
            st.dataframe(tables.published(number), hide_index=True, placeholder="")
            charts.download(tables.published(number), f"yin-2020-table-{number}")
