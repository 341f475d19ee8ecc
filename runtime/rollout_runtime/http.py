"""Control calls to an engine or a router."""

from typing import Any

import requests

from rollout_runtime.deadline import Deadline
from rollout_runtime.errors import BadReply, EngineRefused, EngineUnavailable, InvalidRequest

CONTROL_TIMEOUT = 60.0


class Endpoint:
    def __init__(self, url: str, api_key: str | None = None, deadline: Deadline | None = None) -> None:
        """No call waits beyond the `deadline`, whatever its own timeout."""
        if not url.startswith(("http://", "https://")):
            raise InvalidRequest(f"{url!r} is not a server's URL. Write it as http://HOST:PORT.")
        self.url = url.rstrip("/")
        self.api_key = api_key
        self._deadline = deadline
        self.headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}

    def get(self, route: str, *, timeout: float = CONTROL_TIMEOUT, **query: Any) -> Any:
        return _json(self.request("GET", route, None, timeout, query))

    def post(self, route: str, body: Any = None, *, timeout: float = CONTROL_TIMEOUT, **query: Any) -> Any:
        return _json(self.request("POST", route, body, timeout, query))

    def request(
        self, method: str, route: str, body: Any = None, timeout: float = CONTROL_TIMEOUT, query: Any = None
    ) -> requests.Response:
        url = self.url + route
        timeout = min(timeout, self._deadline.remaining) if self._deadline else timeout
        try:
            with requests.Session() as session:
                session.trust_env = False  # engines are never behind the user's web proxy
                response = session.request(method, url, query, json=body, headers=self.headers, timeout=timeout)
        except requests.RequestException as error:
            raise EngineUnavailable(f"No answer from {url}: {error}") from error
        if not response.ok:
            raise EngineRefused(url, response.status_code, response.text)
        return response

    def answers(self, route: str, timeout: float = 5) -> bool:
        try:
            self.request("GET", route, timeout=timeout)
        except (EngineRefused, EngineUnavailable):
            return False
        return True


def _json(response: requests.Response) -> Any:
    try:
        return response.json() if response.content else None
    except ValueError as error:
        raise BadReply(f"{response.url} did not answer with JSON: {response.text[:500]}") from error
