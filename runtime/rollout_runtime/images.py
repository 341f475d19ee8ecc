"""Images in a prompt.

vLLM wants one placeholder token for each image, and repeats it once for each of the image's patches. A trainer's own
processor has already repeated it. vLLM would do so again, and the model would read the rest as text.
"""

import functools
import itertools
import json
from collections.abc import Sequence

from rollout_runtime.engine import Engine
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.router import engines_behind

_SCHEMES = ("data:", "http://", "https://", "file://")


def image_urls(images: Sequence[str]) -> tuple[str, ...]:
    if isinstance(images, str) or not all(isinstance(each, str) and each.startswith(_SCHEMES) for each in images):
        raise InvalidRequest("Give images as a list of URLs, such as ['data:image/png;base64,...'].")
    return tuple(images)


def with_one_placeholder_each(prompt_ids: list[int], images: int, placeholder: int) -> list[int]:
    if prompt_ids.count(placeholder) == images:
        return prompt_ids
    runs = itertools.groupby(prompt_ids)
    tokens = [each for token, run in runs for each in ([token] if token == placeholder else run)]
    if tokens.count(placeholder) != images:
        raise InvalidRequest(
            f"The prompt has room for {tokens.count(placeholder)} images, but {images} were given. "
            f"Put the model's image token, {placeholder}, where each belongs."
        )
    return tokens


@functools.cache
def image_placeholder(url: str, api_key: str | None) -> int:
    """Asks the server, since its checkpoint may lie on another host."""
    engine = Engine(engines_behind(url, api_key)[0], api_key)
    described = engine.vllm_config()["model_config"]["hf_config"]  # the name of its class, and then JSON
    config = json.loads(described[described.index("{") :])
    placeholder = config.get("image_token_id", config.get("image_token_index"))
    if placeholder is None:
        raise InvalidRequest(f"The model at {url} names no image token, so it takes no images. Leave them out.")
    return int(placeholder)
