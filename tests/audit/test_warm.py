"""What is cached of one file must not outlive a change of another that bears on it."""

import pytest

from syncbot.audit import runner

PROTECTION = "version: 1\nrules: [{id: p, kind: protect, reason: Ours., pattern: drives STEam}]\n"
OURS = {
    "guide.md": "# Intro\n\nWelcome.\n\n# Use\n\nelm drives STEam.\nRun `bash tools/go.sh`.\n",
    "tools/go.sh": "pip install elm>=1\npkill turbo\n",
    "tools/other.sh": "true\n",
    "train.py": "from elm.engine import TURBOEngine\n\nTURBOEngine().load(path='a')\nimport steam_extras\n",
}


@pytest.mark.parametrize(
    "change",
    [
        {"tools/go.sh": None},
        {"tools/go.sh": None, "tools/went.sh": OURS["tools/go.sh"]},
        {"steam_extras.py": ""},
        {"elm/engine.py": "class TURBOEngine:\n    def load(self, file): ...\n"},
        {".syncbot/rules/more.yaml": PROTECTION},
    ],
)
def test_a_warm_audit_equals_a_cold_one_on_any_number_of_cores(elm, change, monkeypatch, tmp_path):
    elm.commit(OURS)
    before = elm.audit()["findings"]
    elm.commit(change)
    warm = elm.audit()["findings"]

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    monkeypatch.setattr(runner, "_WORTH_A_FORK", 0)

    assert elm.audit()["findings"] == warm != before
