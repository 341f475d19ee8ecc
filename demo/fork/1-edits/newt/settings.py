"""The limits of a rollout."""

TIMEOUT_SECONDS = 300  # the first request waits for CUDA graphs
