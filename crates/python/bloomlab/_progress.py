"""Progress on standard error: one line that is redrawn, or in a log a new line now and then."""

from __future__ import annotations

import sys
import time

QUIET_SECONDS = 1.0
LOG_SECONDS = 15.0
BAR_WIDTH = 30


class ProgressLine:
    """Says nothing during a short call, and leaves nothing behind on a screen."""

    def __init__(self) -> None:
        self._due = time.monotonic() + QUIET_SECONDS
        self._drawn = ""

    def __call__(self, task: str, share: float) -> None:
        if time.monotonic() < self._due or sys.stderr is None:
            return
        task = "".join(filter(str.isprintable, task))
        if sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"):
            bar = "=" * int(share * BAR_WIDTH)
            self._draw(f"{task} [{bar:{BAR_WIDTH}}] {int(100 * share)}%")
        else:
            print(f"{task}: at least {int(100 * share)}% done", file=sys.stderr, flush=True)
            self._due = time.monotonic() + LOG_SECONDS

    def clear(self) -> None:
        self._draw("")

    def _draw(self, line: str) -> None:
        if line != self._drawn:
            print(
                f"\r{line:{len(self._drawn)}}",
                end="" if line else "\r",
                file=sys.stderr,
                flush=True,
            )
            self._drawn = line
