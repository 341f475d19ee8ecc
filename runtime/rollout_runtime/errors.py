"""What the runtime raises. Every message names the cause and, where there is one, the fix."""


class RolloutError(Exception):
    """The base of all the runtime's errors."""


class InvalidRequest(RolloutError, ValueError):
    """The caller asked for something that is wrong. Nothing was sent to an engine."""


class BadWeights(InvalidRequest):
    """A checkpoint or a set of tensors that does not fit the served model. No engine has seen it."""


class StartupError(RolloutError):
    """A server did not come up. The message ends with the tail of its log."""


class EngineUnavailable(RolloutError):
    """A server could not be reached, or did not answer in time."""


class EngineRefused(RolloutError):
    """A server answered with an HTTP error."""

    def __init__(self, url: str, status: int, body: str) -> None:
        super().__init__(url, status, body)
        self.url = url
        self.status = status
        self.body = body

    def __str__(self) -> str:
        return f"{self.url} answered {self.status}: {self.body[:2000]}"


class BadReply(RolloutError):
    """A server answered, but with something that must not be trained on."""


class WeightSyncError(RolloutError):
    """An update failed after the engines were paused. They stay paused until an update succeeds."""
