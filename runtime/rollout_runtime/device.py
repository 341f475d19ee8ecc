"""Whether engines on this host run on GPUs or on the CPU plugin."""

import os
from pathlib import Path

from rollout_runtime.errors import InvalidRequest

DEVICE_VARIABLE = "ROLLOUT_RUNTIME_DEVICE"
_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


def on_cpu() -> bool:
    """Looks for a GPU driver rather than asking torch, which takes seconds to import."""
    chosen = os.environ.get(DEVICE_VARIABLE)
    if not chosen:
        return not any(Path(driver).exists() for driver in _GPU_DRIVERS)
    if chosen not in ("cpu", "gpu"):
        raise InvalidRequest(f"{DEVICE_VARIABLE} is {chosen!r}. Set it to cpu or gpu, or unset it.")
    return chosen == "cpu"
