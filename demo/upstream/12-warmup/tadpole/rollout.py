"""Samples an answer from an SGLang server."""

import requests


def roll_out(engine_url: str, prompt: list[int], budget: int, timeout: float) -> dict:
    body = {"input_ids": prompt, "sampling_params": {"max_new_tokens": budget, "temperature": 0}}
    body["return_logprob"] = True
    response = requests.post(f"{engine_url}/generate", json=body, timeout=timeout)
    response.raise_for_status()
    output = response.json()
    logprobs = [logprob for logprob, *_ in output["meta_info"]["output_token_logprobs"]]
    return {"tokens": output["output_ids"], "text": output["text"], "logprobs": logprobs}
