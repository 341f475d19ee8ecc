"""An HTTP call that upstream is about to make."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from rollout_runtime.engine import Engine
from rollout_runtime.gaps import GapError
from rollout_runtime.http import CONTROL_TIMEOUT

_WORKER_ROUTE = re.compile(r"/workers/(.+)")


@dataclass(frozen=True)
class Call:
    method: str
    server: str
    route: str
    body: Mapping[str, Any]
    headers: Mapping[str, str]
    worker_id: str
    timeout: float

    @classmethod
    def of(cls, method: str, url: str, body: Any, headers: Mapping[str, Any], timeout: object = None) -> Self:
        parts = urlsplit(url)
        worker = _WORKER_ROUTE.fullmatch(parts.path)
        return cls(
            method=method.upper(),
            server=f"{parts.scheme}://{parts.netloc}",
            route="/workers" if worker else parts.path,
            body=body if isinstance(body, Mapping) else {},
            headers={name.lower(): value for name, value in headers.items()},
            worker_id=worker[1] if worker else "",
            timeout=timeout if isinstance(timeout, int | float) else CONTROL_TIMEOUT,
        )

    @property
    def api_key(self) -> str | None:
        return self.headers.get("authorization", "").removeprefix("Bearer ") or None

    @property
    def engine(self) -> Engine:
        return Engine(self.server, self.api_key)

    def allow_only(self, known: Collection[str], gap: str = "request-field") -> None:
        """Refuses any other field that asks for something, so that a new one from upstream is never dropped."""
        for name, value in self.body.items():
            if value and name not in known:
                raise GapError(gap, f"The field {name} of {self.route}")


def json_body(content: object) -> Any:
    """None for a body that is not JSON, which no engine call has."""
    try:
        return json.loads(content) if isinstance(content, str | bytes) else None
    except ValueError:
        return None
