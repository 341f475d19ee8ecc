"""`requests`, with engine calls answered by the runtime."""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import requests

from rollout_runtime.compat import routes
from rollout_runtime.compat.answer import answer, is_engine_route
from rollout_runtime.compat.call import Call, json_body
from rollout_runtime.errors import EngineUnavailable


class Session(requests.Session):
    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        body = json_body(request.body)
        call = Call.of(str(request.method), str(request.url), body, request.headers, options.get("timeout"))
        if is_engine_route(call) and (response := _answer_blocking(call, request)) is not None:
            return response
        response = super().send(request, **options)
        if response.status_code == 404:
            routes.explain_not_found(call)
        return response


def request(method: str, url: str, **options: Any) -> requests.Response:
    with Session() as session:
        return session.request(method, url, **options)


def get(url: str, params: Any = None, **options: Any) -> requests.Response:
    return request("GET", url, params=params, **options)


def post(url: str, data: Any = None, json: Any = None, **options: Any) -> requests.Response:
    return request("POST", url, data=data, json=json, **options)


def delete(url: str, **options: Any) -> requests.Response:
    return request("DELETE", url, **options)


def _answer_blocking(call: Call, request: requests.PreparedRequest) -> requests.Response | None:
    try:
        with ThreadPoolExecutor(1) as pool:  # this thread may be running an event loop already
            return pool.submit(asyncio.run, _respond(call, request)).result()
    except EngineUnavailable as error:
        raise requests.ConnectionError(str(error), request=request) from error


async def _respond(call: Call, request: requests.PreparedRequest) -> requests.Response | None:
    if (answered := await answer(call)) is None:
        return None
    response = requests.Response()
    response.request, response.url, response.status_code = request, str(request.url), answered.status
    response.headers.update(answered.headers)
    response.raw = io.BytesIO(await answered.read())
    return response
