"""The limits of a rollout."""

TIMEOUT_SECONDS = 360  # the first request waits for CUDA graphs
