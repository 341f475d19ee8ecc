import multiprocessing
import os
import signal
import time

import pytest

from syncbot.system.parallel import parallel_map


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2})
    yield
    assert multiprocessing.active_children() == []


def helped(tmp_path, in_a_worker):
    """A function that doubles. The caller waits at its first item until a worker has begun."""
    caller, sign = os.getpid(), tmp_path / "begun"

    def double(number):
        if os.getpid() != caller:
            sign.touch()
            in_a_worker(number)
        while not sign.exists():
            time.sleep(0.01)
        return 2 * number, os.getpid() == caller

    return double


def test_results_keep_their_order_and_workers_take_the_back(tmp_path):
    results = list(parallel_map(helped(tmp_path, lambda _: None), range(100)))
    assert [value for value, _ in results] == list(range(0, 200, 2))
    assert (results[0][1], results[-1][1]) == (True, False)


@pytest.mark.parametrize("mishap", [lambda _: os.kill(os.getpid(), signal.SIGKILL), lambda number: number / 0])
def test_the_caller_does_what_a_worker_did_not_deliver(tmp_path, mishap):
    assert list(parallel_map(helped(tmp_path, mishap), range(50))) == [(2 * number, True) for number in range(50)]


@pytest.mark.parametrize("bad", [0, 49])
def test_an_error_is_raised_in_the_caller(bad):
    with pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda number: 1 / (number - bad), range(50)))


def test_work_inside_work_is_not_spread_again():
    def processes(_):
        return set(parallel_map(lambda _: os.getpid(), range(50))) == {os.getpid()}

    assert all(parallel_map(processes, range(4), are_long=True))
