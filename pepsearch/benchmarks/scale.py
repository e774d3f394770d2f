"""Large libraries behind the real server: starting, searching, and catching up with an edit."""

import time
from collections.abc import Iterator

import numpy as np

from pepsearch.backbones.encoder import Encoder
from pepsearch.benchmarks.enlarged import enlarged
from pepsearch.benchmarks.server import Server
from pepsearch.benchmarks.timing import Bench, Row, median, times_ms
from pepsearch.library.library import Library
from pepsearch.library.records import Source
from pepsearch.photos.box import Box
from pepsearch.photos.photo import Photo
from pepsearch.search import references
from pepsearch.search.rankers import TunedRanker
from pepsearch.search.searcher import Searcher


def refit(bench: Bench) -> Iterator[Row]:
    library = Searcher(enlarged(bench, bench.references), progress=bench.progress).library
    with Server(library.folder) as server:
        yield f"An edit at {bench.references:,} references", _edit(bench, library, server)


def large(bench: Bench) -> Iterator[Row]:
    count = 10 * bench.references
    library = enlarged(bench, count)
    backbone = Searcher(library, progress=bench.progress).backbone
    bench.progress("Comparing with an exact scan", 0, 0)
    found, encoder = references.load(library, backbone, with_views=True), Encoder.load(backbone)
    queries = np.stack([encoder.encode(crop.rotate(90)) for crop in bench.crops(50)])
    exact, served = TunedRanker.fit(found).rank(queries, 10).neighbours, TunedRanker.fit(found, compact=True)
    kept = np.mean([np.isin(*pair) for pair in zip(exact, served.rank(queries, 10).neighbours, strict=True)])
    yield f"{count:,} references: share of the float32 top ten found", f"{kept:.1%}"
    yield "… the scan alone", median(times_ms(served.scan, queries[:, None]))
    del found, served

    started = time.perf_counter()
    with Server(library.folder) as server:
        yield "… server start to ready", f"{time.perf_counter() - started:.1f} s"
        yield "… `POST /api/search`", median(times_ms(server.search, bench.uploads(30)))
        yield "… server memory", f"{server.megabytes:,} MB"
        yield "… an edit", _edit(bench, library, server)


def _edit(bench: Bench, library: Library, server: Server) -> str:
    """Add a new class, and search for it every second until the server has caught up."""
    upload = bench.uploads(1)[0]
    with library.edit("benchmark", "A new class") as editor:
        photo = editor.add_photo(Photo(upload), "new", Source("benchmark"))[0]
        editor.add_crop(photo, Box.whole(photo.size), "new")
    started, searchable, waits, memory = time.perf_counter(), 0.0, [], 0
    while (not searchable or server.updating) and time.perf_counter() - started < 900:
        bench.progress("Searching during a refit", 0, 0)
        response = server.search(upload)
        response.raise_for_status()
        waits.append(1000 * response.elapsed.total_seconds())
        if not searchable and response.json()["matches"][0]["class"] == "new":
            searchable = time.perf_counter() - started
        memory = max(memory, server.megabytes)
        time.sleep(1)
    return (
        f"searchable in {searchable:.0f} s, recalibrated in {time.perf_counter() - started:.0f} s; "
        f"meanwhile searches take {median(waits)} (slowest {median([max(waits)])}) and memory reaches {memory:,} MB"
    )
