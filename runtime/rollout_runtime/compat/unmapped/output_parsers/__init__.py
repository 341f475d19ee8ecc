"""Earlier rules sent SGLang's parsers here, each under its own module's name. They are in `compat.parsers`."""

from rollout_runtime.compat.parsers import Function, Tool

__all__ = ["Function", "Tool"]
