"""The pages in Chromium, as a phone."""

import base64
import io
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from pepsearch.benchmarks.server import COMMAND, Server
from pepsearch.benchmarks.timing import Bench, Row, median, times_ms
from pepsearch.progress import tracked

_SLOW_LINK = {"offline": False, "latency": 150, "downloadThroughput": 1_600_000 / 8, "uploadThroughput": 750_000 / 8}
_VISITORS = 30

_SETTLED = "window.pepsearch?.query && document.querySelector('.results')?.dataset.query === pepsearch.query.token"
_TIME_A_RELEASE = f"""async (height) => {{
  const area = pepsearch.canvas.getBoundingClientRect(), started = performance.now();
  const tap = {{bubbles: true, clientX: area.x + area.width / 2, clientY: area.y + area.height * height}};
  pepsearch.canvas.dispatchEvent(new MouseEvent("click", tap));
  do await new Promise(requestAnimationFrame); while (!({_SETTLED}));
  const taken = performance.now() - started;
  await new Promise((done) => setTimeout(done, 500));
  return taken;
}}"""
_THUMBNAILS = """async () => {
  const urls = new Set([...document.querySelectorAll(".tile > .mount img")].map((image) => image.src));
  const sizes = [...urls].map(async (url) => (await (await fetch(url)).blob()).size);
  const bytes = (await Promise.all(sizes)).reduce((a, b) => a + b);
  await new Promise((done) => setTimeout(done, 2000));
  performance.clearResourceTimings();
  await Promise.all([...urls].map(async (url) => (await fetch(url)).blob()));
  return [urls.size, bytes, performance.getEntriesByType("resource").reduce((sum, r) => sum + r.transferSize, 0)];
}"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))


def pages(bench: Bench) -> Iterator[Row]:
    photo = bench.phone_photo()
    with Server(bench.library.folder) as server, chromium() as browser:
        page = _phone(browser)
        page.goto(server.url)
        page.locator("input[name=photos]").set_input_files(photo)
        page.wait_for_function(_SETTLED)
        yield "Box released to results drawn", median(page.evaluate(_TIME_A_RELEASE, 0.3 + n / 40) for n in range(15))
        for path, sign in (("guide", ".cards article"), ("evaluate", ".js-plotly-plot")):
            times = times_ms(lambda url, sign=sign: _open(page, url, sign), [f"{server.url}/{path}"] * 5)  # type: ignore[misc]
            yield f"The {path.capitalize()} page, reloaded", median(times)
        page.close()

        page = _phone(browser)
        link = page.context.new_cdp_session(page)
        link.send("Network.enable")
        link.send("Network.emulateNetworkConditions", _SLOW_LINK)
        yield "Slow link: first visit", median(times_ms(lambda url: _open(page, url, ".picker"), [server.url]))
        page.wait_for_timeout(2000)
        started = time.perf_counter()
        page.locator("input[name=photos]").set_input_files(photo)
        page.locator(".stage canvas").wait_for()
        boxed = time.perf_counter() - started
        page.wait_for_function(_SETTLED)
        yield "… a 12-megapixel photo chosen", f"box in {boxed:.1f} s, result in {time.perf_counter() - started:.1f} s"
        count, size, again = page.evaluate(_THUMBNAILS)
        yield f"… its {count} thumbnails", f"{size / 1000:.0f} kB, and {again / 1000:.0f} kB the next time"


def crowd(bench: Bench) -> Iterator[Row]:
    """Each visitor's photo has a colour of its own, by which the crop on their page is recognised."""
    library, folder = bench.scratch / "crowded", bench.scratch / "more" / "leaves"
    shutil.copytree(bench.library.folder, library)
    folder.mkdir(parents=True)
    for number, upload in enumerate(bench.uploads(900)):
        (folder / f"{number}.jpg").write_bytes(upload)
    colours = [(30 + 50 * (n % 5), 40 + 80 * (n // 5 % 3), 60 + 120 * (n // 15)) for n in range(_VISITORS)]
    errors: list[object] = []
    with Server(library) as server, chromium() as browser:
        visitors = [_phone(browser) for _ in colours]
        for page in tracked(visitors, "Opening the page", bench.progress):
            page.on("pageerror", lambda error: errors.append(error))
            page.on("response", lambda response: None if response.status < 400 else errors.append(response.url))
            _open(page, server.url, ".picker")
        command = [*COMMAND, "import", str(folder.parent), f"--library={library}", "--json", "--as-job"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as importing:
            while importing.poll() is None and not server.updating:
                time.sleep(0.1)
            started = time.perf_counter()
            for page, colour in zip(visitors, colours, strict=True):
                Image.new("RGB", (800, 600), colour).save(photo := bench.scratch / f"{colour}.png")
                page.locator("input[name=photos]").set_input_files(photo)
            own = sum(_shows(page, colour) for page, colour in zip(visitors, colours, strict=True))
            taken, throughout = time.perf_counter() - started, importing.poll() is None
            importing.terminate()
        faults = len(errors) + sum(page.get_by_test_id("stAlertContentError").count() for page in visitors)
        yield (
            f"{_VISITORS} browsers at once" + ", during an import" * throughout,
            f"{own} see their own photo, {faults} errors, all answered in {taken:.0f} s; {server.megabytes:,} MB",
        )


def _phone(browser: Browser) -> Page:
    page = browser.new_page(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    page.set_default_timeout(180_000)
    return page


def _open(page: Page, url: str, sign: str) -> None:
    page.goto(url, wait_until="commit")
    page.locator(sign).first.wait_for()


def _shows(page: Page, colour: tuple[int, int, int]) -> bool:
    page.wait_for_function(_SETTLED)
    url = page.locator(".results .your-crop").get_attribute("src") or ""
    crop = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    return bool(np.abs(np.asarray(crop).mean(axis=(0, 1)) - colour).max() < 10)
