"""vLLM's weight checker: a SHA-256 of each tensor as each worker holds it. Draft layers are not among them."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from rollout_runtime.engine import Engine
from rollout_runtime.errors import EngineRefused, RolloutError
from rollout_runtime.gaps import GapError

_ROUTE = "/weight_checker"
_NAMED = 3


class WeightsDiffer(RolloutError):
    """An engine's weights are not those that its checksums were to be."""


def read(engine: Engine, timeout: float) -> dict[str, str]:
    return dict(_ask(engine, {"action": "checksum"}, timeout)["checksums"])


def erase(engine: Engine, timeout: float) -> None:
    """Sets every weight to zero."""
    _ask(engine, {"action": "reset"}, timeout)


def compare(engine: Engine, expected: Mapping[str, str], timeout: float) -> None:
    if differing := _ask(engine, {"action": "compare", "baseline": dict(expected)}, timeout)["mismatches"]:
        more = f" and {len(differing) - _NAMED} more" if len(differing) > _NAMED else ""
        raise WeightsDiffer(
            f"{engine.url} has other weights than expected in {', '.join(differing[:_NAMED])}{more}. "
            "Check how those tensors are converted, and that all of them are sent."
        )


def require_checker(engine: Engine, what: str = "Checking the weights") -> None:
    """Touches no weight: a server that has the route refuses its method."""
    try:
        engine.http.get(_ROUTE)
    except EngineRefused as error:
        if error.status == HTTPStatus.NOT_FOUND:
            raise GapError("weight-checker", f"{what} of {engine.url}") from error
        if error.status != HTTPStatus.METHOD_NOT_ALLOWED:
            raise


def _ask(engine: Engine, body: Mapping[str, Any], timeout: float) -> Any:
    require_checker(engine)
    return engine.http.post(_ROUTE, body, timeout=timeout)
