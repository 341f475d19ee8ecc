"""A fault in syncbot itself has its own status."""

import json
import sys
import tempfile

import pytest

from syncbot import cli
from syncbot.commands import status
from tests.repos import adopt


class PanicError(BaseException):
    pass


@pytest.fixture
def crash(tmp_path, monkeypatch, capsys):
    _, fork = adopt(tmp_path, {"a.txt": "a\n"}, {"a.txt": "a\n"})

    def run(error, folder):
        def fail(_):
            raise error

        monkeypatch.setattr(status, "fork_status", fail)
        monkeypatch.setattr(tempfile, "tempdir", str(folder))
        monkeypatch.setattr(sys, "argv", ["syncbot", "status", "--repo", str(fork.root), "--format", "json"])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("kind", [KeyError, RecursionError, PanicError])
def test_a_crash_exits_with_3_and_keeps_its_traceback_in_a_file(crash, tmp_path, kind):
    code, out, err = crash(kind("https://user:secret@localhost/repo"), tmp_path)

    (log,) = tmp_path.glob("syncbot-crash-*.log")
    assert (code, len(err.splitlines())) == (3, 2)
    assert kind.__name__ in err and str(log) in err
    assert str(log) in json.loads(out)["error"]["fix"]
    assert "$ syncbot status" in log.read_text() and "in fail" in log.read_text()
    assert "secret" not in out + err + log.read_text()


def test_the_traceback_is_printed_when_no_file_can_be_written(crash, tmp_path):
    code, _, err = crash(KeyError("x"), tmp_path / "absent")

    assert (code, "Traceback" in err) == (3, True)
