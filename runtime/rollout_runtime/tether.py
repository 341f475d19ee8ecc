"""Runs a command whose process group dies when its standard input closes, as it does when the launcher dies.

usage: python tether.py COMMAND...

The watcher is a process, not a thread, because vllm-router never releases the interpreter's lock.
"""

import os
import signal
import sys


def main(command: list[str]) -> None:
    if os.fork() == 0:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.stdin.buffer.read()
        os.killpg(0, signal.SIGKILL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
