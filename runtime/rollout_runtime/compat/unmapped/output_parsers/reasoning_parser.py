"""Where earlier rules sent this name."""

from rollout_runtime.compat.parsers import ReasoningParser

__all__ = ["ReasoningParser"]
