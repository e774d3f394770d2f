"""The real server, in a process of its own on loopback, for benchmarks and tests."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil
import requests

from pepsearch.errors import PepSearchError

COMMAND = (sys.executable, "-m", "pepsearch")


class Server:
    def __init__(
        self, library: Path, command: Sequence[str] = (*COMMAND, "serve"), cwd: Path | None = None, **environment: str
    ):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._command, self._cwd = [*command, f"--{'port' if 'serve' in command else 'server.port'}={self.port}"], cwd
        self._environment = os.environ | {"PEPSEARCH_LIBRARY": str(library), "STREAMLIT_SERVER_HEADLESS": "true"}
        self._environment |= environment

    def start(self, until: str = "/api/health") -> Self:
        self.process = psutil.Popen(self._command, cwd=self._cwd, env=self._environment, stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + 300
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(requests.RequestException):
                if requests.get(self.url + until, timeout=60).ok:
                    return self
            time.sleep(0.1)
        self.stop()
        raise PepSearchError("The server did not start.")

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            for process in (*self.process.children(recursive=True), self.process):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_: object) -> None:
        self.stop()

    def search(self, photo: bytes) -> requests.Response:
        return requests.post(f"{self.url}/api/search", files={"photo": photo}, timeout=120)

    @property
    def updating(self) -> bool:
        return bool(requests.get(f"{self.url}/api/health", timeout=60).json()["updating"])

    @property
    def megabytes(self) -> int:
        return int(self.process.memory_info().rss) // 10**6
