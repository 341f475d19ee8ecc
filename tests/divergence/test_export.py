"""An exported patch applies to upstream, and comes back as the fork's text."""

import subprocess
import sys

import pytest

from tests.divergence.forks import forked, listed, renamed, settings
from tests.repos import Executable, Link, adopt

RULES = """version: 1
rules:
  - {id: jobs, kind: flag, reason: Ours., from: --workers, to: --jobs}
  - {id: stats, kind: flag, reason: We have none., from: --stats, takes: none, drop: true}
"""


def apply(upstream, fork, *arguments):
    run = fork.syncbot("divergence", "export", *arguments, "--out", "../edit.patch")
    assert run.status == 0, run.err
    upstream.git("apply", "--whitespace=nowarn", "../edit.patch")
    upstream.commit()


def test_the_patch_is_in_upstreams_words_and_leaves_no_edit_once_merged(tmp_path):
    base = {"acme/a.py": settings(FIRST="'acme'"), "bin/run.sh": "ls\n", "logo.png": b"\0a"}
    ours = {
        "zenith/a.py": "from zenith.zenith_io import ZenithError\n"
        + settings(FIRST="'zenith', ZENITH_HOME, 'zeniths'"),
        "zenith/zenith_io.py": "class ZenithError(Exception): ...\n",
        "bin/run.sh": Executable("ls\n"),
        "logo.png": b"\0b",
    }
    upstream, fork = forked(tmp_path, base, ours)

    apply(upstream, fork, ".")

    assert upstream.files() == {
        "acme/a.py": ("from acme.acme_io import AcmeError\n" + settings(FIRST="'acme', ACME_HOME, 'zeniths'")).encode(),
        "acme/acme_io.py": b"class AcmeError(Exception): ...\n",
        "bin/run.sh": Executable("ls\n"),
        "logo.png": b"\0b",
    }
    assert fork.syncbot("merge", "--commit").status == 0
    assert listed(fork) == []


def test_one_edit_goes_onto_upstreams_tip_after_a_rename(tmp_path):
    upstream, fork = forked(tmp_path, {"a.py": settings()}, {"a.py": settings(FIRST=100, THIRD=300)})
    upstream.commit({"a.py": None, "b.py": settings(SECOND=20)})

    apply(upstream, fork, next(edit["id"] for edit in listed(fork) if edit["place"] == "third"))

    assert upstream.read("b.py") == settings(SECOND=20, THIRD=300)


def test_flags_go_back_to_upstreams_and_what_the_rules_drop_stays(tmp_path):
    base = {"run.sh": "acme \\\n  --workers 2 \\\n  --stats \\\n  --quiet\nacme --stats --workers 1 go\n"}
    ours = {"run.sh": "zenith \\\n  --jobs 4 \\\n  --loud\nzenith --jobs 1 stop\nzenith --jobs 8\n"}
    upstream, fork = forked(tmp_path, base, ours, RULES)

    apply(upstream, fork, "run.sh")

    commands = upstream.read("run.sh").replace("\\\n", "").splitlines()
    assert [sorted(command.split()) for command in commands] == [
        sorted(command.split())
        for command in ("acme --workers 4 --stats --loud", "acme --stats --workers 1 stop", "acme --workers 8")
    ]


def test_an_edit_that_would_cut_off_what_the_rules_drop_is_refused(tmp_path):
    base = {"run.sh": "acme \\\n  --quiet \\\n  --stats\nls\n"}
    _, fork = forked(tmp_path, base, {"run.sh": "other\nls\n"}, RULES)

    run = fork.syncbot("divergence", "export", "run.sh")

    assert run.status == 2 and "--stats" in run.err


def test_standard_output_has_the_bytes_of_the_patch(tmp_path):
    upstream, fork = forked(tmp_path, {"a.txt": b"caf\xe9\r\n"}, {"a.txt": b"caf\xe9\r\n\x1b[1m zenith\r\n"})

    command = [sys.executable, "-m", "syncbot", "divergence", "export", "a.txt", "--repo", fork.root]
    upstream.git("apply", "--whitespace=nowarn", stdin=subprocess.check_output(command))

    assert upstream.files() == {"a.txt": b"caf\xe9\r\n\x1b[1m acme\r\n"}


def test_upstreams_file_keeps_its_form(tmp_path):
    upstream, fork = forked(tmp_path, {"a.txt": "\ufeffone\r\nacme"}, {"a.txt": "one\nzenith\nmore zenith\n"})

    apply(upstream, fork, "a.txt")

    assert upstream.read("a.txt") == "\ufeffone\r\nacme\r\nmore acme"


def test_a_path_gives_only_the_forks_own_work(tmp_path):
    base = {"a.py": settings()}
    _, fork = forked(tmp_path, base, {"a.py": settings(FIRST=100, THIRD="(3)")})

    result = fork.syncbot("divergence", "export", "a.py", "--format", "json").json

    assert "+    return 100\n" in result["patch"] and "(3)" not in result["patch"]
    assert [each["edit"]["kind"] for each in result["left"]] == ["layout"]


def test_a_place_that_upstream_has_changed_since_is_refused_but_for_the_cutoff(tmp_path):
    upstream, fork = forked(tmp_path, {"a.py": settings()}, {"a.py": settings(FIRST=100)})
    cutoff = upstream.head
    upstream.commit({"a.py": settings(FIRST=10)})

    run = fork.syncbot("divergence", "export", "a.py")
    assert run.status == 2 and f"--onto {cutoff[:9]}" in run.err

    upstream.git("checkout", "--quiet", "-b", "old", cutoff)
    apply(upstream, fork, "a.py", "--onto", cutoff)
    assert upstream.read("a.py") == settings(FIRST=100)


@pytest.mark.parametrize(
    ("ours", "target", "reason"),
    [
        ({"a.py": "x = 1  # unlike acme\n"}, "a.py", "No text of upstream's was found"),
        ({"a.py": "x = 'https://example.org/zenith'\n"}, "a.py", "No text of upstream's was found"),
        ({"run.sh": "zenith --stats\n"}, "run.sh", "No text of upstream's was found"),
        ({"a.py": "x = 2\n"}, "a.py", "has this already"),
        ({"link": Link("a.py")}, "link", "It is a link"),
        ({"acme.txt": "Ours.\n"}, "acme.txt", "No path of upstream's"),
        ({}, "a.py", "no work of its own"),
    ],
)
def test_what_has_no_counterpart_is_refused_with_the_reason(tmp_path, ours, target, reason):
    upstream, fork = forked(tmp_path, {"a.py": "x = 1\n", "run.sh": "acme\n"}, ours, RULES)
    if reason == "has this already":
        upstream.commit(ours)

    run = fork.syncbot("divergence", "export", target, "--out", "../edit.patch")

    assert (run.status, (tmp_path / "edit.patch").exists()) == (2, False)
    assert reason in run.err


def test_a_refusal_names_the_edit_that_is_at_fault(tmp_path):
    _, fork = forked(tmp_path, {"a.py": settings()}, {"a.py": settings(FIRST=100, THIRD="'acme'")})

    run = fork.syncbot("divergence", "export", "a.py")

    assert run.status == 2 and "a.py:13" in run.err and "a.py:3 " not in run.err


def test_no_name_is_invented_for_upstreams_engine(tmp_path):
    base = {"a.py": "x = 1\n", "run.sh": "train --sglang-mem-fraction-static 0.5\n"}
    ours = {"a.py": "x = args.vllm_sleep_level\n", "run.sh": "train --vllm-gpu-memory-utilization 0.7\n"}
    upstream, fork = adopt(tmp_path, base, ours, "--profile", "sglang-vllm")

    run = fork.syncbot("divergence", "export", "a.py")
    apply(upstream, fork, "run.sh")

    assert run.status == 2 and "vllm_sleep_level" in run.err
    assert upstream.read("run.sh") == "train --sglang-mem-fraction-static 0.7\n"


def test_an_edit_of_a_picked_line_goes_onto_the_tip(tmp_path):
    upstream, fork = forked(tmp_path, {"a.py": settings()}, {})
    upstream.commit({"b.py": "x = 1\n"}, "Waits (#1)")
    upstream.commit({"a.py": settings(THIRD="'acme'")}, "Picked (#2)")
    assert fork.syncbot("pick", "2").status == 0
    fork.commit({"a.py": renamed(settings(THIRD="'acme!'"))})

    apply(upstream, fork, "a.py")

    assert upstream.read("a.py") == settings(THIRD="'acme!'")
