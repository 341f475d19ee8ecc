"""How long a prefill engine is certain to hold a prompt's blocks, as far as a decode engine can tell."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Leases:
    """A heartbeat keeps blocks for `extension` more seconds, if they are still held when it arrives.

    `margin` allows for its way there, and for the error in comparing the two engines' clocks.
    """

    extension: float
    margin: float
    _heartbeats: dict[str, tuple[float, float]] = field(default_factory=dict)
    """For each request, the first and the last of a series that has no gap in which the blocks could be freed."""

    def renew(self, requests: Iterable[str], now: float) -> None:
        self._heartbeats = {each: times for each, times in self._heartbeats.items() if self._is_recent(times[1], now)}
        for request in requests:
            first, _ = self._heartbeats.get(request, (now, now))
            self._heartbeats[request] = first, now

    def forget(self) -> None:
        self._heartbeats.clear()

    def holds(self, request: str, first_expiry: float, now: float) -> bool:
        if now + self.margin < first_expiry:
            return True
        first, last = self._heartbeats.get(request, (now, now))
        return first + self.margin < first_expiry and self._is_recent(last, now)

    def _is_recent(self, heartbeat: float, now: float) -> bool:
        return now + self.margin < heartbeat + self.extension
