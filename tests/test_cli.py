import subprocess
import sys

from tests.drawings import class_folders, cluttered, draw, save


def test_search_prints_a_line_a_photo_and_carries_on_past_a_bad_one(library, cli, tmp_path):
    good = save(draw("anthracnose", 99), tmp_path / "a.jpg")
    (tmp_path / "empty.jpg").touch()
    status, lines, _ = cli(
        "search", tmp_path / "empty.jpg", good, "nowhere.jpg", "--box", "10,10,180", "-k", 4, "--json"
    )
    assert status == 1
    assert [line["photo"] for line in lines] == [str(tmp_path / "empty.jpg"), str(good), "nowhere.jpg"]
    assert [set(lines[0]), set(lines[2])] == [{"photo", "error"}] * 2
    assert (lines[1]["candidates"][0]["class"], len(lines[1]["candidates"]), len(lines[1]["matches"])) == (
        "anthracnose",
        3,
        4,
    )
    assert {"class", "distance", "original"} <= set(lines[1]["matches"][0])


def test_bad_options_get_a_sentence(library, cli, tmp_path):
    photo = save(draw("anthracnose", 99), tmp_path / "a.jpg")
    for options, message in (
        (["--box", "1,2"], "LEFT,TOP,SIZE"),
        (["-k", "0"], "between 1 and 50"),
        (["--backbone", "x"], "Choose from"),
    ):
        status, out, error = cli("search", photo, *options)
        assert (status, out) == (1, "")
        assert message in error


def test_import_export_info_and_check(drawn, cli, tmp_path):
    folder = class_folders(tmp_path / "photos", 1)
    assert "3 added" in cli("import", folder, "--credit", "Us")[1]
    assert "0 added, 3 already there" in cli("import", folder)[1]
    assert cli("export", tmp_path / "backup.pack")[0] == 0
    assert cli("--library", tmp_path / "other", "import", tmp_path / "backup.pack")[0] == 0
    (info,) = cli("info", "--json", "--library", tmp_path / "other")[1]
    assert (info["photos"], info["crops"], info["classes"]["anthracnose"], info["sources"][0]["credit"]) == (
        3,
        3,
        1,
        "Us",
    )
    assert cli("check")[:2] == (0, "The library is whole.\n")


def test_an_unavailable_backbone_says_why_and_the_rest_go_on(library, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PEPSEARCH_OFFLINE", "1")
    for seed in range(6):  # The plain drawings of mildew are so alike that they may count as one subject.
        save(cluttered("powdery-mildew", seed), tmp_path / "more" / "powdery-mildew" / f"{seed}.png")
    cli("import", tmp_path / "more")
    _, (missing, measured), _ = cli("evaluate", "--backbone", "vgg19", "--backbone", "dinov2", "--json")
    assert set(missing) == {"backbone", "error"}
    assert "PEPSEARCH_WEIGHTS" in missing["error"]
    assert (measured["backbone"], measured["method"], measured["protocol"]) == ("dinov2", "tuned", "by-photo")
    assert measured["top3"] >= measured["top1"] >= 0.9


def test_a_warm_search_imports_no_heavy_library(library, tmp_path):
    script = "import sys, pepsearch.cli as c; c.main(['search', sys.argv[1]]); print(*sys.modules)"
    photo = save(draw("anthracnose", 99), tmp_path / "a.jpg")
    words = subprocess.run([sys.executable, "-c", script, photo], capture_output=True, text=True).stdout.split()
    assert "Anthracnose" in words
    assert not {"tensorflow", "keras", "sklearn", "streamlit"} & set(words)
