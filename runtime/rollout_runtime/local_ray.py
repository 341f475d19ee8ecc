"""Connects to a Ray cluster, or starts a private one that talks to nothing but loopback."""

import contextlib
import os
import secrets
import site
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import ray
from ray._private import ray_constants

from rollout_runtime.network import LOOPBACK, is_loopback

_OBJECT_STORE_BYTES = 128 * 2**20  # only small messages pass through Ray; its default is 30% of memory
_TOKEN = secrets.token_hex(32)  # one for all the private clusters of this process, since Ray reads its token only once


@contextlib.contextmanager
def ray_session(address: str | None = None) -> Iterator[None]:
    """Leaves a connection that this process already has as it is."""
    if ray.is_initialized():
        yield
        return
    with tempfile.TemporaryDirectory(prefix="rollout-ray-") as scratch:
        try:
            if address is None:
                _start_private_ray(Path(scratch))
            else:
                with _single_host() if is_loopback(address.rpartition(":")[0]) else contextlib.nullcontext():
                    ray.init(address=address)
            yield
        finally:
            ray.shutdown()


def _start_private_ray(scratch: Path) -> None:
    worker_environment = {"HOME": str(Path.home())}
    with _single_host(), _environment(_private_environment(scratch)):
        ray.init(
            address="local",
            include_dashboard=False,
            object_store_memory=_OBJECT_STORE_BYTES,
            runtime_env={"env_vars": worker_environment},
            _node_ip_address=LOOPBACK,
        )


def _private_environment(scratch: Path) -> dict[str, str]:
    # Even with usage statistics off, Ray asks the clouds' metadata addresses which of them it runs on, unless it
    # finds this file in the home folder.
    (scratch / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    # Ray would keep the cluster's token in that folder too, where workers, which get the real one back, cannot look.
    (scratch / "token").write_text(_TOKEN)
    return {
        "HOME": str(scratch),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_AUTH_TOKEN_PATH": os.environ.get("RAY_AUTH_TOKEN_PATH", str(scratch / "token")),
        "RAY_USAGE_STATS_ENABLED": "0",
    }


@contextlib.contextmanager
def _single_host() -> Iterator[None]:
    """Otherwise Ray swaps loopback for an address that it finds by opening a socket towards a public one."""
    cluster_mode = ray_constants.ENABLE_RAY_CLUSTER
    ray_constants.ENABLE_RAY_CLUSTER = False  # this process read the variable when it imported ray
    try:
        with _environment({ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}):
            yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = cluster_mode


@contextlib.contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)
