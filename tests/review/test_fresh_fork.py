import pytest

from tests.repos import adopt

COMMANDS = [
    "status",
    "ledger check",
    "ledger review --format html",
    "audit prs",
    "audit patches",
    "report pr",
    "ci matrix --for github",
    "ci matrix --for buildkite",
]


@pytest.mark.parametrize("profile", [None, "sglang-vllm", "slime-vime"])
def test_every_command_works_straight_after_init(tmp_path, monkeypatch, profile):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-06-01T00:00:00Z")
    files = {"a.py": "A = 1\n", ".github/workflows/a.yml": "", "docs/en/blogs/a.md": "", "docker/patch/v1/a": ""}
    ours = {"a.py": "A = 1\n", "docker/Dockerfile": "FROM vllm/vllm-openai:v0.30.0\n"}
    _, fork = adopt(tmp_path, files, ours, *(("--profile", profile) if profile else ()))

    runs = {command: fork.syncbot(*command.split()) for command in COMMANDS}

    assert {command: run.out + run.err for command, run in runs.items() if run.status} == {}
    assert runs["ledger check"].out == "Ledgers: 0 errors, 0 warnings.\n"
