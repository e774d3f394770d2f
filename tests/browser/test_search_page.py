import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from pepsearch.library.starter import examples
from tests.browser.actions import (
    centre,
    choose,
    files,
    first_candidate,
    other_pages,
    pick,
    scrolls_sideways,
    searched_crop,
    settled,
    swipe,
)
from tests.drawings import CLASSES, as_a_phone_saves, as_bytes, colour, draw, marked


def test_a_real_photo_finds_its_references_on_a_phone(visit, starter_app, starter):
    page = visit(starter_app)
    choose(page, examples(starter)["powdery-mildew"].read_bytes())
    before = searched_crop(page)
    x, y = centre(page.locator(".box"))
    swipe(page, (x, y), (x + 5, y - 30))
    assert searched_crop(page).tobytes() != before.tobytes()
    expect(first_candidate(page)).to_have_text("Powdery mildew")
    expect(page.locator(".candidate")).to_have_count(3)
    expect(page.locator(".matches .tile")).to_have_count(10)
    expect(page.get_by_text("knows only 15 conditions")).to_be_visible()
    expect(page.locator(".candidate summary").first).to_contain_text("look-alikes")

    page.locator(".candidate .tile").first.tap()
    viewer = page.locator("dialog")
    expect(viewer).to_contain_text("Aishwarya and Reddy")
    expect(viewer).to_contain_text("CC BY 4.0")
    expect(viewer.locator(".your-crop")).to_be_visible()
    page.wait_for_function("document.querySelector('dialog .original img').naturalWidth > 300")
    viewer.get_by_text("Close").tap()
    expect(viewer).to_have_count(0)
    page.locator(".matches .tile").first.tap()
    expect(viewer.locator(".your-crop")).to_be_visible()
    viewer.get_by_text("Close").tap()

    page.get_by_role("button", name="Compare").first.tap()
    expect(page.locator(".comparison h3")).to_have_count(2)
    page.get_by_role("radio", name="Fruit").tap()
    page.get_by_role("button", name="Back to the list").tap()
    expect(first_candidate(page)).not_to_have_text("Powdery mildew")
    if sys.platform == "linux":
        assert "site-packages/tensorflow" not in Path(f"/proc/{starter_app.process.pid}/maps").read_text()


def test_no_page_scrolls_sideways_at_360_px(visit, starter_app):
    page = visit(starter_app, width=360, curator="Ana")
    page.get_by_label("Example 5").tap()
    settled(page)
    expect(first_candidate(page)).to_contain_text("cutworm")
    assert not scrolls_sideways(page)
    for path in other_pages(page):
        assert not scrolls_sideways(page), path


@pytest.mark.parametrize("format", ["JPEG", "HEIF"])
def test_the_region_under_the_box_is_the_region_searched(visit, starter_app, format):
    page = visit(starter_app)
    choose(page, as_a_phone_saves(marked((3600, 2400)), 6, format))
    settled(page)
    stage = page.locator(".stage").bounding_box()
    assert stage["width"] > stage["height"]

    def at(x, y):
        return stage["x"] + x * stage["width"], stage["y"] + y * stage["height"]

    x, y = centre(page.locator("[data-corner=se]"))
    swipe(page, (x, y), (x - 110, y - 110))
    swipe(page, centre(page.locator(".box")), at(0.75, 0.25))
    crop = searched_crop(page)
    assert (crop.size, colour(crop)) == ((128, 128), pytest.approx((0, 255, 0), abs=10))
    for _ in range(10):  # Chromium swallows a tap that follows a quick swipe.
        page.touchscreen.tap(*at(0.25, 0.75))
        page.wait_for_timeout(400)
        if page.evaluate("window.pepsearch.box.left < 1000"):
            break
    assert colour(searched_crop(page)) == pytest.approx((0, 0, 255), abs=10)
    for _ in range(60):
        page.locator(".box").press("ArrowRight")
    page.wait_for_timeout(1000)
    assert colour(searched_crop(page)) == pytest.approx((255, 255, 0), abs=10)


def test_a_bad_file_gets_a_sentence_and_never_the_last_photos_results(visit, starter_app):
    page = visit(starter_app)
    whole = as_bytes(draw("anthracnose", 99), "JPEG")
    for content, message in ((b"", "empty"), (b"words", "not a readable"), (whole[: len(whole) // 2], "cut short")):
        choose(page, whole)
        settled(page)
        choose(page, content)
        expect(page.locator(".message")).to_contain_text(message)
        expect(page.locator(".results")).to_be_hidden()


def test_views_combine_and_a_visit_survives_a_page_switch_and_a_restart(visit, app):
    page = visit(app, width=1280)
    choose(page, as_bytes(draw("anthracnose", 99)))
    page.get_by_role("button", name="Add a view").click()
    choose(page, as_bytes(draw("anthracnose", 98)))
    expect(page.locator(".chip")).to_have_count(1)
    choose(page, as_bytes(draw("powdery-mildew", 99)))
    expect(page.locator(".chip")).to_have_count(0)
    expect(first_candidate(page)).to_have_text("Powdery mildew")
    page.get_by_role("link", name="Guide").click()
    page.get_by_label("What do you see?").fill("slime trails")
    page.keyboard.press("Enter")
    expect(page.locator(".cards article").first).to_contain_text("photo search cannot find this yet")
    page.get_by_role("link", name="Search").click()
    expect(first_candidate(page)).to_have_text("Powdery mildew")
    app.stop()
    app.start()
    choose(page, as_bytes(draw("anthracnose", 99)))
    expect(first_candidate(page)).to_have_text("Anthracnose")


def test_fifty_photos_give_a_table_and_a_csv(visit, app):
    page = visit(app, width=1280)
    photos = [(f"{n}.png", as_bytes(draw(CLASSES[n % 3], n))) for n in range(48)]
    page.locator("input[name=photos]").set_input_files(
        files(("=1+1 <b>.png", photos[1][1]), ("bad.jpg", b"x"), *photos)
    )
    button = page.get_by_role("button", name="Download these answers")
    button.wait_for(timeout=90_000)
    rows = page.locator(".batch tr")
    expect(rows).to_have_count(50)
    expect(rows.nth(0)).to_contain_text("=1+1 <b>.png")
    expect(rows.nth(1)).to_contain_text("not a readable")
    with page.expect_download() as download:
        button.click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert len(lines) == 51
    assert lines[1].startswith("'=1+1 <b>.png,unsure,Powdery mildew")
    rows.nth(2).get_by_text("Open").click()
    expect(first_candidate(page)).to_have_text("Anthracnose")


def test_another_backbone_is_prepared_only_by_a_curator_and_says_if_it_is_unavailable(visit, serve, library):
    app = serve(library.folder, PEPSEARCH_OFFLINE="1")
    for curator in (None, "Ana"):
        page = visit(app, width=1280, curator=curator)
        page.get_by_text("Advanced").click()
        pick(page, "Backbone", "VGG19")
        expect(page.get_by_text("must first be fetched")).to_be_visible()
        expect(page.get_by_role("button", name="Prepare VGG19")).to_have_count(1 if curator else 0)
    page.get_by_role("button", name="Prepare VGG19").click()
    expect(page.get_by_text("could not be loaded")).to_be_visible(timeout=90_000)


def test_with_no_mirror_and_no_network_the_app_opens_and_a_retry_works(visit, serve, tmp_path, data, drawn):
    app = serve(tmp_path / "new", until="/_stcore/health", PEPSEARCH_MIRROR=str(tmp_path / "mirror"))
    page = visit(app, curator="Ana")
    expect(page.get_by_text("no reference photos yet")).to_be_visible()
    expect(page.get_by_text("The starter photos")).to_have_count(4)
    expect(page.get_by_role("link", name="import a folder")).to_be_visible()
    repo = "ai-agriculture-circuits-and-systems/Plant_Village_Pepper"
    (tmp_path / "mirror" / repo).parent.mkdir(parents=True)
    (tmp_path / "mirror" / repo).symlink_to(data / "mirror" / repo)
    page.get_by_role("button", name="Try again").tap()
    expect(page.get_by_text("Showing the references")).to_be_visible()
    expect(page.get_by_text("knows only 1 condition.")).to_be_visible(timeout=90_000)
    expect(page.get_by_text("missing (cold, fruit, pests)")).to_be_visible()


def test_a_dropped_link_never_leaves_old_results_under_a_new_photo(visit, app, library):
    page, link = visit(app, "/api/health"), {"up": True, "sockets": []}

    def relay(socket):
        if link["up"]:
            link["sockets"] += [socket, socket.connect_to_server()]
        else:
            socket.close()

    page.route_web_socket("**/stream", relay)
    library.path(library.browse("anthracnose")[0][0].photo).unlink()
    page.goto("/")
    choose(page, as_bytes(draw("anthracnose", 99)))
    expect(first_candidate(page)).to_have_text("Anthracnose")
    expect(page.locator(".matches .tile")).to_have_count(10)

    # Only the server can decode HEIC, so this is an upload.
    heic = as_bytes(draw("powdery-mildew", 99), "HEIF")
    page.route("**/api/preview", lambda route: route.abort(), times=1)
    choose(page, heic)
    expect(page.locator(".message")).to_contain_text("connection dropped")
    expect(page.locator(".results")).to_be_hidden()
    choose(page, heic)
    expect(first_candidate(page)).to_have_text("Powdery mildew")

    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose photos").tap()
    link["up"] = False
    for socket in link["sockets"]:
        socket.close()
    page.wait_for_timeout(500)
    chooser.value.set_files(files(("b.png", as_bytes(draw("anthracnose", 98)))))
    expect(page.locator(".results")).to_be_hidden()
    link["up"] = True
    settled(page)
    expect(first_candidate(page)).to_have_text("Anthracnose")
