"""Evaluation results: those saved in a library, and the stored run on the starter that ships in assets/."""

import json
from typing import Any

from pepsearch import files, settings
from pepsearch.backbones.registry import Backbone
from pepsearch.library import backbones
from pepsearch.library.library import Library
from pepsearch.search import calibration, references

Result = dict[str, Any]


def state(library: Library) -> str:
    """Changes with any edit that could change a result."""
    cards = library.cards()
    kinds = [(id, cards[id].kind) for id, count in library.counts().items() if count]
    return files.digest(references.digest(library.crops()), kinds)


def model(backbone: Backbone) -> str:
    return f"{backbone.key}-{calibration.VERSION}"


def save(library: Library, result: Result) -> None:
    files.write(library.folder / "evaluations" / f"{_name(result)}.json", json.dumps(result).encode())


def saved(library: Library, backbone: Backbone, method: str, protocol: str) -> Result | None:
    """One that was measured here and still holds."""
    name = _name({"backbone": backbone.name, "method": method, "protocol": protocol})
    found = _own(library, name)
    return found[0] if found and (found[0]["library"], found[0]["model"]) == (state(library), model(backbone)) else None


def stored() -> list[Result]:
    lines = (settings.ASSETS / "starter-evaluation.jsonl").read_text("utf-8").splitlines()
    return [result for result in map(json.loads, lines) if "error" not in result]


def latest(library: Library) -> list[Result]:
    """The best there is for each backbone, method and protocol, with an `origin`: own, stored or outdated."""
    now, known = state(library), backbones.every(library)
    own = [result for result in _own(library, "[!.]*") if result["backbone"] in known]

    def is_current(result: Result) -> bool:
        return result["library"] == now and result["model"] == model(known[result["backbone"]])

    best = {_name(result): result | {"origin": "outdated"} for result in own}
    for origin, results in (("stored", stored()), ("own", own)):
        best |= {_name(result): result | {"origin": origin} for result in results if is_current(result)}
    return sorted(best.values(), key=lambda result: (list(known).index(result["backbone"]), _name(result)))


def _own(library: Library, pattern: str) -> list[Result]:
    return files.read_json(library.folder.glob(f"evaluations/{pattern}.json"))


def _name(result: Result) -> str:
    return f"{result['backbone']}-{result['method']}-{result['protocol']}"
