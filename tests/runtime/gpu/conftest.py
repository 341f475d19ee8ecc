"""The check on one GPU, which `scripts/check-gpu` runs. Figures that tests record are printed at the end."""

import os

import pytest
import torch
from models import make_model

os.environ.update(NCCL_SOCKET_IFNAME="lo", GLOO_SOCKET_IFNAME="lo", VLLM_HOST_IP="127.0.0.1", VLLM_NO_USAGE_STATS="1")


@pytest.fixture(scope="session", autouse=True)
def gpu():
    if not torch.cuda.is_available():
        pytest.exit("This check needs a GPU that torch can use. scripts/test runs the runtime on a CPU.", 2)


@pytest.fixture(scope="session")
def dense(tmp_path_factory):
    """Two checkpoints of one model."""
    return [make_model(tmp_path_factory.mktemp("dense"), seed=seed) for seed in range(2)]


def pytest_terminal_summary(terminalreporter):
    reports = [each for outcome in ("passed", "failed") for each in terminalreporter.stats.get(outcome, ())]
    terminalreporter.section("figures")
    for report in reports:
        for name, value in report.user_properties:
            terminalreporter.line(f"{report.head_line}: {name}: {value}")
