"""Gets an SGLang server ready for the first rollout."""

import requests
from tadpole.settings import TIMEOUT_SECONDS


def warm_up(engine_url: str, prompt: list[int]) -> None:
    body = {"input_ids": prompt, "sampling_params": {"max_new_tokens": 1}}
    requests.post(f"{engine_url}/generate", json=body, timeout=TIMEOUT_SECONDS)
    requests.get(f"{engine_url}/flush_cache", timeout=TIMEOUT_SECONDS)
