import contextlib
import os
import pty
import re
import subprocess
import sys

import pytest

from tests.repos import adopt


def on_a_terminal(fork, *arguments):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "syncbot", *arguments]
    environment = os.environ | {"NO_COLOR": "1", "TERM": "xterm-256color"}
    output = b""
    with subprocess.Popen(command, cwd=fork.root, env=environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # the terminal closes with its last writer
            while chunk := os.read(ours, 65536):
                output += chunk
    os.close(ours)
    return output.decode()


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [(["merge"], "Translating"), (["--help"], "Usage"), (["merge", "--nope"], "--nope"), (["merge", "nope"], "fix:")],
)
def test_a_terminal_gets_progress_and_no_colour(tmp_path, arguments, shown):
    upstream, fork = adopt(tmp_path, {"a.txt": "oak\n"}, {"a.txt": "elm\n"}, "--rename", "oak=elm")
    upstream.commit({f"{number}.txt": "oak\n" for number in range(60)})
    output = on_a_terminal(fork, *arguments)
    assert shown in output
    assert not re.search(r"\x1b\[[\d;]*m", output)
