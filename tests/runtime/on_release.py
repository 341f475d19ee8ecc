"""Marks for tests that hold on one release only. They go by its number, so that a wrong detection fails a test."""

import pytest
from rollout_runtime import releases

IS_PINNED = releases.installed() == releases.PINNED
only_pinned = pytest.mark.skipif(not IS_PINNED, reason="holds on the pinned vLLM only")
only_newer = pytest.mark.skipif(IS_PINNED, reason="needs a newer vLLM than the pinned one")
