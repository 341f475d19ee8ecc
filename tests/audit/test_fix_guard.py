"""`--fix` mends what a word swap missed, and nothing that the fork wrote on purpose."""

import pytest

from tests.repos import adopt

READ = "import os\n\nroot = os.getenv('HERON_ROOT')\nprint(root)\nprint(1)\n"
CLASS = "class HeronJob:\n    pass\n"
KEPT = {
    "COPYING": "Heron may be used by anybody.\n",
    "a.py": "# Copyright 2021 Heron GmbH\nimport heron_other\n\nheron_other.get('https://heron.example/')\n",
    "b.sh": "HERON_DIR=a\nEGRET_DIR=b\nls $HERON_DIR $EGRET_DIR\n",
    "uv.lock": 'name = "heron"\nhash = "sha256-Qm9/eGrEt+xx"\n',
}


def fork_of(tmp_path, base, ours, rules=None):
    return adopt(tmp_path, base, ours, "--rename", "heron=egret", rules=rules)[1]


def is_left_alone(fork, *arguments):
    before = fork.files()
    report = fork.syncbot("audit", "whole-tree", "--fix", "--format", "json", *arguments).json
    return fork.files() == before and not any(each["replacement"] for each in report["findings"])


@pytest.mark.parametrize(
    "ours",
    [
        READ.replace("HERON", "EGRET") + "if not root:\n    root = os.getenv('HERON_ROOT')\n",
        READ + "root = os.getenv('EGRET_ROOT', root)\n",
        READ + "os.environ['HERON_ROOT'] = root\n",
        READ.replace("root =", "# Old installations set this one.\nroot ="),
        READ.replace("'HERON_ROOT')", "'HERON_ROOT', '/')"),
    ],
)
def test_leaves_the_forks_own_use_of_an_old_name(tmp_path, ours):
    assert is_left_alone(fork_of(tmp_path, {"a.py": READ}, {"a.py": ours}))


def test_renames_in_all_files_or_none(tmp_path):
    base = {"a.py": CLASS, "b.py": "from a import HeronJob\n"}
    fork = fork_of(tmp_path, base, base | {"ours.py": "from a import HeronJob as Job\n"})
    assert is_left_alone(fork)
    fork.commit({"ours.py": None})
    assert is_left_alone(fork, "a.py")

    preview = fork.syncbot("audit", "whole-tree", "--fix", "--dry-run")
    assert "+class EgretJob:" in preview.out
    assert fork.read("a.py") == CLASS
    fork.syncbot("audit", "whole-tree", "--fix")
    assert {path: fork.read(path) for path in base} == {path: base[path].replace("Heron", "Egret") for path in base}


def test_leaves_an_import_of_a_folder_that_the_fork_did_not_rename(tmp_path):
    base = {"heron/__init__.py": "", "a.py": "import heron\n"}
    assert is_left_alone(fork_of(tmp_path, base, base))


def test_leaves_a_file_whose_divergence_is_accepted(tmp_path):
    fork = fork_of(tmp_path, {"a.py": READ}, {"a.py": READ})
    assert fork.syncbot("audit", "accept-divergence", "a.py", "--reason", "Old installations", "--by", "A").status == 0
    assert is_left_alone(fork)


def test_what_the_rules_keep_is_no_leftover(tmp_path):
    own = {f"ours/{path}": text for path, text in KEPT.items() if path != "b.sh"}
    fork = fork_of(tmp_path, KEPT, KEPT | own)
    assert fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"] == []


def test_an_address_that_a_rule_replaces_is_a_leftover(tmp_path):
    rules = "version: 1\nrules:\n  - {id: r, kind: text, reason: r, pattern: birds/heron, to: marsh/egret}\n"
    base = {"a.sh": "git clone https://forge.example/birds/heron\n"}
    report = fork_of(tmp_path, base, base, rules).syncbot("audit", "whole-tree", "--format", "json").json
    assert ("leftover-name", "warning") in [(each["check"], each["severity"]) for each in report["findings"]]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("ours.sh", "# Never run pkill turbo\n"),
        ("ours.md", "Never run `pkill turbo` here.\n"),
        ("ours.py", 'def stop():\n    """Safer than pkill turbo"""\n'),
        ("ours.sh", "pkill -f 'turbo serve' ||\n  pkill turbo\n"),
        ("ours.py", "class tURBOEngine: ...\n"),
        ("README.md", "    pkill turbo\n"),
    ],
)
def test_leaves_the_forks_comments_prose_and_fallbacks(elm, path, text):
    elm.write({path: text})
    assert is_left_alone(elm)
