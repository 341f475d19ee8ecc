"""Where earlier rules sent this name."""

from rollout_runtime.compat.parsers import FunctionCallParser

__all__ = ["FunctionCallParser"]
