from argparse import Namespace

from pepsearch.benchmarks import SPEED_PARTS
from pepsearch.cli.console import Console
from pepsearch.errors import PepSearchError
from pepsearch.library.library import Library


def benchmark(arguments: Namespace, console: Console) -> None:
    library = Library.open(arguments.library)
    if not any(library.counts().values()):
        raise PepSearchError("The benchmarks start from the starter library. Run `pepsearch starter` first.")
    if arguments.what == "speed":
        from pepsearch.benchmarks import speed

        lines = speed.run(library, arguments.references, arguments.only or list(SPEED_PARTS))
    elif arguments.data:
        from pepsearch.benchmarks.accuracy import Study

        lines = Study(library, arguments.data, console.progress).tables()
    else:
        raise PepSearchError("Name the folder that holds other-sources, not-plants and plantdoc with --data.")
    for line in lines:
        console.result(line)
