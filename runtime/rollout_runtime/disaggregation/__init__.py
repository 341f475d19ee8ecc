"""Engines that only read prompts (prefill), and engines that take over their KV cache and generate (decode).

`settings` gives an engine its role, `client` makes the two requests, and `connector` runs inside vLLM.
"""

from typing import Literal

Role = Literal["prefill", "decode"]
ROLES: tuple[Role, ...] = ("prefill", "decode")

MADE_WITH = "made_with"
"""The key in a handoff that says under which weights its KV cache was made. Without it, the cache is only freed."""
STAGE_ON_HOST = "stage_on_host"
"""The connector's setting that passes the KV cache through a copy in host memory."""
HYBRID_SLEEPER = "A prefill or decode worker that can sleep, for a model with several kinds of attention,"
