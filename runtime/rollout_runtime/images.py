"""Images in a prompt.

vLLM wants one placeholder token for each image, and repeats it once for each of the image's patches. A trainer's own
processor has already repeated it. vLLM would do so again, and the model would read the rest as text.
"""

import functools
import itertools
from collections.abc import Sequence

from rollout_runtime.engine import Engine
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.plugin import PATCH_VARIABLE

_SCHEMES = ("data:", "http://", "https://", "file://")


def image_urls(images: Sequence[str]) -> tuple[str, ...]:
    if isinstance(images, str) or not all(isinstance(each, str) and each.startswith(_SCHEMES) for each in images):
        raise InvalidRequest("Give images as a list of URLs, such as ['data:image/png;base64,...'].")
    return tuple(images)


def with_one_placeholder_each(prompt_ids: list[int], images: int, placeholder: int) -> list[int]:
    """A run of placeholders is one image, so two images need a token between them."""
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
    card = Engine(url, api_key).http.get("/v1/models")["data"][0]
    if "image_token_id" not in card:
        raise InvalidRequest(f"{url} does not name its image token. Start the engine with {PATCH_VARIABLE}=1.")
    if card["image_token_id"] is None:
        raise InvalidRequest(f"The model at {url} has no image token, so it takes no images. Leave them out.")
    return int(card["image_token_id"])
