"""One time limit shared by the steps of an operation."""

import time


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def passed(self) -> bool:
        return time.monotonic() >= self._end

    @property
    def remaining(self) -> float:
        """Never zero, which HTTP clients refuse or read as no limit."""
        return max(self._end - time.monotonic(), 0.001)
