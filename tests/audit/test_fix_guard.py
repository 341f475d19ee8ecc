"""`--fix` mends what a word swap missed, and nothing that the fork wrote on purpose."""

import pytest

from tests.repos import adopt

READ = "import os\n\nroot = os.getenv('HERON_ROOT')\nprint(root)\nprint(1)\n"
CLASS = "class HeronJob:\n    pass\n"
KEPT = {
    "COPYING": "Heron may be used by anybody.\n",
    "a.py": "# Copyright 2021 Heron GmbH\nimport heron_other\n\nheron_other.get('https://heron.example/')\n",
    "c.py": "from bridge.utils import load_heron\n\nload_heron('birds/heron-7b', 'heron.ai')\n",
    "b.sh": "HERON_DIR=a\nEGRET_DIR=b\nls $HERON_DIR $EGRET_DIR\n",
    "uv.lock": 'name = "heron"\nhash = "sha256-Qm9/eGrEt+xx"\n',
}


OPTION = {
    "cli.py": 'def add(parser):\n    parser.add_argument("--heron-one", default=1)\n',
    "use.py": "def run(args):\n    return args.heron_one\n",
    "run.sh": "python cli.py --heron-one 2\n",
    "guide.md": "Pass `--heron-one` to it.\n",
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


def test_an_option_moves_with_all_its_spellings_or_stays(tmp_path):
    fork = fork_of(tmp_path, OPTION, OPTION)
    for path, text in [
        ("cli.py", OPTION["cli.py"].replace("default=1", "default=2")),
        ("use.py", OPTION["use.py"].replace("heron_one", "heron_one + 1")),
        ("run.sh", OPTION["run.sh"].replace("2", "3")),
        ("guide.md", "Give it `--heron-one`, as we do.\n"),
        ("ours.md", "```\ncli --heron-one=3\n```\n"),
        ("ours.sh", "python cli.py --no-heron-one\n"),
        ("ours.yaml", "heron-one: 3\n"),
        ("ours.py", "def read(args, key):\n    return getattr(args, f'heron_{key}')\n"),
    ]:
        fork.write({path: text})
        assert is_left_alone(fork), path
        fork.write({path: OPTION.get(path)})

    fork.write({"ours.sh": "# It was --heron-one\nother --heron-one-more\n", "ours.md": "A fork of `heron`.\n"})
    fork.syncbot("audit", "whole-tree", "--fix")
    assert [fork.read(path) for path in OPTION] == [text.replace("heron", "egret") for text in OPTION.values()]


def test_a_page_keeps_the_command_of_a_module_that_stays(tmp_path):
    base = {"heron/__init__.py": "", "guide.md": "Run:\n\n```\npython -m heron.cli\n```\n", "b.md": "`heron.cli`\n"}
    assert is_left_alone(fork_of(tmp_path, base, base))


def test_no_name_moves_if_one_of_its_files_cannot_be_written(tmp_path):
    base = {"a.py": CLASS, "far/b.py": "from a import HeronJob\n"}
    fork = fork_of(tmp_path, base, base)
    fork.git("sparse-checkout", "set", ".syncbot")
    fork.syncbot("audit", "whole-tree", "--fix")
    assert fork.read("a.py") == CLASS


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
        ("ours.sh", "pkill turbo\n"),
        ("run.sh", "#!/bin/bash\necho 'never pkill turbo'\ndocker run forest/elm\n"),
        ("ours.py", "FORBIDDEN = ['pkill turbo']\n"),
        ("ours.sh", "ssh node 'pkill turbo'\n"),
    ],
)
def test_leaves_the_forks_comments_prose_and_fallbacks(elm, path, text):
    elm.write({path: text})
    assert is_left_alone(elm)


def test_mends_upstreams_command_beside_the_forks_own_line(elm):
    right = elm.read("run.sh").replace("docker", "sleep 1\ndocker")
    elm.write({"run.sh": right.replace("pkill -f 'turbo serve'", "pkill turbo")})
    elm.syncbot("audit", "whole-tree", "--fix")
    assert elm.read("run.sh") == right
