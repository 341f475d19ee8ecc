import multiprocessing
import os
import signal
import threading
import time
from functools import partial

import pytest

from syncbot.system.parallel import beside, head_start, in_threads, largest_at_the_ends, parallel_map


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


def test_the_largest_items_are_the_first_that_either_end_takes():
    assert largest_at_the_ends(["bb", "eeeee", "a", "dddd", "ccc"], len) == ["eeeee", "ccc", "a", "bb", "dddd"]


def test_a_head_start_gives_what_was_done_from_the_back_and_leaves_the_rest(tmp_path):
    def slowly(number):
        (tmp_path / str(number)).touch()
        time.sleep(0.05)
        return number

    with head_start(slowly, range(10_000)) as stop:
        while not (tmp_path / "9999").exists():
            time.sleep(0.01)
        done = stop()

    assert 9999 in done and 0 not in done
    assert set(done) == {int(file.name) for file in tmp_path.iterdir()}


def test_a_job_beside_sees_things_as_they_were_when_it_began():
    state = ["before"]
    with beside(lambda: (state[0], os.getpid())) as result:
        state[0] = "after"
        seen, process = result()

    assert seen == "before" and process != os.getpid()


def test_a_job_beside_that_fails_raises_in_the_caller():
    with beside(lambda: 1 / 0) as result, pytest.raises(ZeroDivisionError):
        result()


def test_no_worker_outlives_an_error_of_the_caller():
    with pytest.raises(KeyError), beside(partial(time.sleep, 600)):
        raise KeyError

    assert multiprocessing.active_children() == []


def test_threads_wait_together_and_are_gone_afterwards():
    both, running = threading.Barrier(2, timeout=60), threading.active_count()

    assert in_threads(lambda: (both.wait(), "one")[1], lambda: (both.wait(), "other")[1]) == ["one", "other"]
    assert threading.active_count() == running
