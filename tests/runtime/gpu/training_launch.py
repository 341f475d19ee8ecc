"""Runs a fork's train.py in a private Ray: `python -m training_launch FORK/train.py ARGUMENTS`.

No file of the fork changes. `prepare_worker` makes the few changes in memory that keep slime on loopback.
"""

import faulthandler
import importlib
import os
import runpy
import sys
import tempfile
import time

from rollout_runtime.local_ray import ray_session
from rollout_runtime.network import free_port, listen

IS_TRAINER = "GPU_CHECK_IS_TRAINER"
SHOW_STACKS_AT = "GPU_CHECK_SHOW_STACKS_AT"


def add_worker_hook(runtime_env):
    return {**runtime_env, "worker_process_setup_hook": "training_launch.prepare_worker"}


def prepare_worker():
    """Ray calls this in each of its workers, before any of slime's code."""
    _show_stacks_if_stuck()
    _take_ports_from_the_system()
    if os.environ.get(IS_TRAINER):
        _keep_stores_on_their_address()


def _show_stacks_if_stuck():
    descriptor, _ = tempfile.mkstemp(prefix=f"stacks-{os.getpid()}-", suffix=".txt")
    faulthandler.dump_traceback_later(max(float(os.environ[SHOW_STACKS_AT]) - time.time(), 1), file=descriptor)


def _take_ports_from_the_system():
    """slime tries each port on every interface, and counts up from fixed ones, so two runs would pick the same."""
    from vime.utils import http_utils, misc

    http_utils.find_available_port = misc.get_free_port = lambda *_, **__: free_port()


def _keep_stores_on_their_address():
    """The server of a process group listens on every interface, unless torch is handed a socket."""
    rendezvous = importlib.import_module("torch.distributed.rendezvous")
    store = rendezvous.TCPStore

    def bound_store(*, host_name, port, is_master, **options):
        descriptor = listen(host_name, port).detach() if is_master else None
        return store(host_name=host_name, port=port, is_master=is_master, master_listen_fd=descriptor, **options)

    rendezvous.TCPStore = bound_store


def main():
    _show_stacks_if_stuck()
    sys.argv.pop(0)
    os.environ["RAY_RUNTIME_ENV_HOOK"] = "training_launch.add_worker_hook"
    with ray_session():
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
