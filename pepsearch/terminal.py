"""Progress bars on standard error."""

import sys

from tqdm import tqdm


class TerminalProgress:
    """A `Progress` with one bar a step. Into a file or a pipe it writes a line every 20 s at most."""

    def __init__(self) -> None:
        self._bar: tqdm | None = None

    def __call__(self, step: str, done: int, total: int) -> None:
        if self._bar is None or (self._bar.desc, self._bar.total) != (step, total or None):
            self.close()
            self._bar = tqdm(
                desc=step,
                total=total or None,
                initial=done,
                miniters=0,
                delay=0.5,
                mininterval=0.2 if sys.stderr.isatty() else 20,
                bar_format="{l_bar}{bar:20}| {n}/{total}, {remaining} left" if total else "{desc} {elapsed}",
            )
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
