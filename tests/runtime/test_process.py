import subprocess
import sys
import time

import psutil
import pytest
from rollout_runtime.errors import StartupError
from rollout_runtime.network import LOOPBACK, free_port, listen
from rollout_runtime.process import ServerProcess, require_free_port

SLEEPER = [sys.executable, "-c", "import time; time.sleep(600)"]
STUBBORN_PARENT = f"""
import signal, subprocess, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
print(subprocess.Popen({SLEEPER}).pid, subprocess.Popen({SLEEPER}, start_new_session=True).pid, flush=True)
time.sleep(600)
"""


def start(code, tmp_path):
    return ServerProcess("server", [sys.executable, "-c", code], {}, tmp_path)


def gone(pid):
    for _ in range(600):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.1)
    return False


def test_an_exit_during_startup_shows_the_log(tmp_path):
    with pytest.raises(StartupError, match=r"(?s)exited while starting.*out of memory"):
        start("raise SystemExit('out of memory')", tmp_path).wait_until(lambda: False, timeout=120)


def test_a_missed_deadline_shows_the_log_and_ends_the_server(tmp_path):
    server = start("import time; print('loading', flush=True); time.sleep(600)", tmp_path)
    server.wait_until(server.log_tail, timeout=120)
    with pytest.raises(StartupError, match=r"(?s)not ready within 0.2 s.*loading"):
        server.wait_until(lambda: False, timeout=0.2)
    assert gone(server.pid)


def test_stop_ends_the_whole_tree_and_nothing_else(tmp_path):
    bystander = subprocess.Popen(SLEEPER)
    try:
        server = start(STUBBORN_PARENT, tmp_path)
        server.wait_until(lambda: server.log_tail().endswith("\n"), timeout=120)
        server.stop(grace=0.2)
        server.stop()
        assert all(gone(pid) for pid in (server.pid, *map(int, server.log_tail().split())))
        assert bystander.poll() is None
    finally:
        bystander.kill()
        bystander.wait()


def test_stop_ends_the_orphans_of_a_server_that_crashed(tmp_path):
    server = start(f"import subprocess; print(subprocess.Popen({SLEEPER}).pid)", tmp_path)
    server.wait_until(lambda: not server.running, timeout=120)
    server.stop()
    assert gone(int(server.log_tail()))


def test_a_server_dies_with_its_launcher(tmp_path):
    code = f"""
import pathlib, time
from rollout_runtime.process import ServerProcess
server = ServerProcess("server", {SLEEPER}, {{}}, pathlib.Path({str(tmp_path)!r}))
print(server.pid, flush=True)
time.sleep(600)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as launcher:
        pid = int(launcher.stdout.readline())
        launcher.kill()
    assert gone(pid)


def test_a_port_in_use_is_refused():
    with listen(LOOPBACK) as taken, pytest.raises(StartupError, match="Cannot listen"):
        require_free_port(LOOPBACK, taken.getsockname()[1])


def test_the_log_can_be_copied_to_standard_error_as_it_grows(tmp_path, capsys):
    process = start("import time; print('loading', flush=True); time.sleep(600)", tmp_path)
    process.echo_log()
    process.wait_until(lambda: "loading" in capsys.readouterr().err, timeout=60)
    assert "loading" in process.log_tail()
    process.stop()


def test_servers_that_start_together_never_get_the_same_port():
    assert len({free_port() for _ in range(800)}) == 800


def test_a_free_port_is_kept_from_others_until_its_server_takes_it():
    ports = {free_port() for _ in range(100)}
    for _ in range(3000):  # unreserved, about twenty of these would get one of the ports
        with listen(LOOPBACK) as other:
            assert other.getsockname()[1] not in ports
    for port in ports:
        listen(LOOPBACK, port).close()
