"""Where earlier rules sent this name."""

from rollout_runtime.compat.parsers import ToolCallItem

__all__ = ["ToolCallItem"]
