"""The limits of a rollout."""

TIMEOUT_SECONDS = 60
