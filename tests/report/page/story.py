"""A made-up fork that has one of everything, taken through two syncs."""

import shutil

from tests.ported_fork import AWKWARD, ledger, ported, result

HOSTILE = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!--"
HOSTILE_PATH = "\"><img src=x onerror=alert(3)>'$(touch made) !! #.txt"
ODD_PATHS = ("-dash.txt", "two\nlines\udcff.txt")
LONG = 2600

TRAIN = "import acme\n\n\ndef train(steps):\n    total = 0\n{}    return acme.report(total)\n".format(
    "".join(f"    total += steps * {number}\n" for number in range(100))
)
FLOW = "def flow(queue):\n    if queue.is_full:\n        queue.drain_slowly()\n{}    queue.close()\n"
PATCH = "--- a/motor/stats.py\n+++ b/motor/stats.py\n@@ -1 +1 @@\n-off\n+on\n"
BASE = {
    "acme/__init__.py": "def report(total):\n    return total\n",
    "acme/train.py": TRAIN,
    "acme/flow.py": FLOW.format("        queue.notify_all(reason='drained')\n"),
    "acme/settings.py": "TIMEOUT_SECONDS = 30\n",
    "acme/pool.py": "SIZE = 1\n",
    "acme/gone.py": "def helper_that_the_fork_lost():\n    return 1\n",
    "long.txt": "".join(f"line {number}\n" for number in range(LONG)),
    "README.md": "# acme\n",
    "vendor/old.py": "import oldmotor\n",
    "logo.bin": b"\0one",
    HOSTILE_PATH: "one\n",
    **dict.fromkeys(ODD_PATHS, "one\n"),
}
MOVED_OUT = FLOW.format("    queue.notify_all(reason='drained')\n")
OURS = {
    **{path.replace("acme", "zenith"): text for path, text in BASE.items() if "gone" not in path and "old" not in path},
    "zenith/train.py": TRAIN.replace("acme", "zenith").replace("steps * 50\n", "epochs * 50\n"),
    "zenith/flow.py": MOVED_OUT,
    "zenith/settings.py": "TIMEOUT_SECONDS = 300\n",
    "zenith/own.py": "import acme\n" + "\n" * 1500 + "print(acme.version)\n",
    "long.txt": "".join(f"line {number}{' edited' * (number % 2)}\n" for number in range(LONG)),
    "README.md": "# Our own words\n",
    "logo.bin": b"\0two",
    "Dockerfile": "FROM motor:1.0\nCOPY patches/motor-stats.patch /p\nRUN git apply /p\n",
    "patches/motor-stats.patch": PATCH,
    **dict.fromkeys(ODD_PATHS, "one\nof acme\n"),
}
GAPS = [
    {"id": "G1", "capability": "Pooled workers", "flags": ["--pool"], "paths": ["/acme/pool.py", "/nowhere.py"]},
    {"id": "G2", "capability": HOSTILE, "status": "carried", "flags": ["--stats"], "patches": ["motor-stats.patch"]}
    | {"engine_prs": ["javascript:alert(4)"]},
]


def tell_story(folder):
    upstream, fork = ported(folder, BASE, OURS)
    fork.git("config", "user.name", "Test")
    ledger(fork, "gaps", gaps=GAPS)
    gaps = ".syncbot/ledgers/gaps.yaml"
    fork.commit({gaps: f"{fork.read(gaps)}# https://ada:secret@example.invalid/up.git\n"})
    ledger(fork, "patches", patches=[{"path": "patches/motor-stats.patch", "reason": "Counts.", "gaps": ["G2"]}])
    ledger(fork, "approvals", approvals=[{"id": "A01", "place": "zenith/own.py:1", "proposal": AWKWARD}])
    first = upstream.commit({"acme/early.py": "EARLY = True\n"}, "Start early (#1)")
    upstream.commit({"acme/__init__.py": "def report(total):\n    return round(total)\n"}, "Round the total (#2)")
    upstream.commit({"acme/settings.py": "TIMEOUT_SECONDS = 120\n"}, "Wait longer (#3)")
    upstream.commit({"acme/flow.py": MOVED_OUT}, "Always notify (#4)")
    upstream.commit({HOSTILE_PATH: f"{HOSTILE}\n\u202eevil\n"}, f"{HOSTILE} (#5)\n\n{HOSTILE}")
    installer = {"README.md": "# acme\n\nInstall it with the new installer.\n", "patches/oldmotor.patch": PATCH}
    upstream.commit(installer, "Explain the installer (#6)")
    upstream.commit({"acme/pool.py": "SIZE = 8\n"}, "Grow the pool (#7)")

    def keep(stage):
        assert fork.syncbot("report", "page", "--out", folder / f"{stage}.html").status == 0
        shutil.copytree(fork.root, folder / stage, symlinks=True)

    keep("before")
    result(fork, "merge", first, "--commit")
    result(fork, "ledger", "decide", "7", "waiting-on-gap", "--gap", "G1", "--reason", "No pools yet.", "--by", "Ada")
    result(fork, "ledger", "decide", "own-readme", "accepted", "--reason", "We write our own.", "--by", "Ada")
    fork.commit({}, "Decide")
    result(fork, "merge")
    keep("during")
    result(fork, "resolve", "zenith/settings.py", "--take", "ours", "--reason", "We wait longer still.")
    assert result(fork, "merge", "--continue")["state"] == "finished"
    keep("after")
