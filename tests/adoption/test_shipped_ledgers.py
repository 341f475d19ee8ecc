"""A fork gets no entry of the shipped ledgers that is later than its cutoff."""

import pytest

from syncbot.fork import Fork
from syncbot.ledgers.gaps import Gaps
from syncbot.ledgers.patches import Patches
from syncbot.review.kinds.sign_offs import SignOffs
from tests.repos import adopt

GENERAL = ["deepep-auto", "scheduler-watchdog"]
TOP_P, PULL = "docker/patch/latest/sglang-top_p.patch", "docker/patch/latest/sglang-pull_weights.patch"
OUR_PULL = "docker/patch/latest/vllm-pull_weights.patch"
OURS = {"a.py": "", "docker/patch/latest/vllm.patch": ""}


def dated(fork):
    ledgers = Fork(fork.root).ledgers
    gaps = [gap.id for gap in ledgers.read(Gaps).gaps if gap.as_of]
    return gaps + [patch.path.rpartition("/")[2] for patch in ledgers.read(Patches).patches]


@pytest.mark.parametrize(
    ("date", "upstreams", "ours", "expected"),
    [
        ("2026-06-01", [], [], []),
        ("2026-07-10", [TOP_P, PULL], [], ["G7"]),
        ("2026-09-10", [PULL], [OUR_PULL], ["G1", "G2", "G3", "G11", "vllm.patch", "vllm-pull_weights.patch"]),
        ("2026-09-10", [], [], ["G2", "G3", "G11", "vllm.patch"]),
        ("2026-10-01", [], [], ["G2", "G3", "G11", "G12", "vllm.patch"]),
    ],
)
def test_init_gives_what_the_cutoff_has_reached(tmp_path, monkeypatch, date, upstreams, ours, expected):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{date}T00:00:00Z")
    base, files = dict.fromkeys(["a.py", *upstreams], ""), OURS | dict.fromkeys(ours, "")

    _, fork = adopt(tmp_path, base, files, "--profile", "slime-vime")

    ledgers = Fork(fork.root).ledgers
    assert dated(fork) == expected
    assert all(map(ledgers.read(Gaps).get, GENERAL)) and ledgers.read(SignOffs).overlays == []
    assert "dangling-reference" not in fork.syncbot("ledger", "check", "--format", "json").out


def test_an_update_adds_an_entry_once_the_cutoff_has_passed_it_and_not_again_if_it_is_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-06-01T00:00:00Z")
    upstream, fork = adopt(tmp_path, {"a.py": ""}, OURS, "--profile", "slime-vime")
    before = fork.read(Gaps.FILE)
    upstream.commit({TOP_P: ""})

    assert "up to date" in fork.syncbot("rules", "update").out
    assert "are due" not in fork.syncbot("status").out
    fork.commit({".syncbot/ledgers/history.yaml": f"version: 1\nsyncs: [{{cutoff: {upstream.head}}}]\n"})
    assert "Shipped ledger entries are due: G7." in fork.syncbot("status").out
    assert "ledgers/gaps.yaml, added: G7\n" in fork.syncbot("rules", "update").out
    assert dated(fork) == ["G7"]
    fork.commit({Gaps.FILE: before})
    assert "are due" not in fork.syncbot("status").out
    assert "up to date" in fork.syncbot("rules", "update").out
