"""What a merge reports, the audit reports at the same severity, until it is mended or accepted."""

import random

import pytest

from tests.repos import Repo, adopt

PARSER = "def add(parser):\n    parser.add_argument('--rate')\n"
STORE = "class Store:\n    def __init__(self):\n        self.size = 0\n"
# Enough other modules that a merge searches for names, where the audit builds an index.
FILLER = {f"lib/part{number}.py": "" for number in range(60)} | {"lib/__init__.py": ""}
# Upstream's files, what it changes them to, and the fork's own files that this breaks.
BREAKS = {
    "attribute": (
        {"a.py": PARSER + "    parser.add_argument('--warm-steps')\n"},
        {"a.py": PARSER},
        {"use_a.py": "def f(args):\n    return args.warm_steps\n", "a.sh": "run --warm-steps 1\n"},
    ),
    "assigned attribute": (
        {"b.py": "def derive(args):\n    args.world = 2\n"},
        {"b.py": "def derive(args): ...\n"},
        {"use_b.py": "def f(args):\n    return args.world\n"},
    ),
    "method": (
        {"c.py": STORE + "\n    def drain_queue(self): ...\n"},
        {"c.py": STORE},
        {"use_c.py": "def f(store):\n    store.drain_queue()\n"},
    ),
    "module": ({"solo.py": "X = 1\n"}, {"solo.py": None}, {"use_d.py": "import solo\n\nprint(solo)\n"}),
    "package": (
        {"extra/__init__.py": "", "extra/hooks.py": "def go(): ...\n"},
        {"extra/__init__.py": None, "extra/hooks.py": None},
        {"use_e.py": "from extra.hooks import go\n\ngo()\n"},
    ),
    "plain folder": (
        {"tools/deep/fit.py": "Y = 1\n"},
        {"tools/deep/fit.py": None},
        {"use_f.py": "from tools.deep import fit\n\nprint(fit)\n"},
    ),
    "file": ({"env/set.sh": "true\n"}, {"env/set.sh": None}, {"g.md": "[set](env/set.sh)\n"}),
    "name": ({"h.py": "H = 1\n"}, {"h.py": "J = 1\n"}, {"use_h.py": "from h import H\n\nprint(H)\n"}),
}


def faults(fork, *command):
    findings = fork.syncbot(*command, "--format", "json").json["findings"]
    return {(each["check"], each["path"], each["subject"], each["severity"]) for each in findings}


def audited(fork):
    return faults(fork, "audit", "whole-tree")


def clone(fork, folder, *options):
    fork.git("clone", "--quiet", *options, f"file://{fork.root}", folder)
    return Repo(folder)


def adopted(tmp_path, *kinds):
    base, own = ({path: text for kind in kinds for path, text in BREAKS[kind][side].items()} for side in (0, 2))
    return adopt(tmp_path, FILLER | base, FILLER | base | own)


@pytest.mark.parametrize("seed", range(3))
def test_every_merges_findings_stay_in_the_audit(tmp_path, seed):
    kinds = random.Random(seed).sample(sorted(BREAKS), len(BREAKS))
    upstream, fork = adopted(tmp_path, *kinds)
    reported = set()
    assert audited(fork) == set()

    for number, group in enumerate((kinds[:3], kinds[3:6], kinds[6:])):
        upstream.commit({path: text for kind in group for path, text in BREAKS[kind][1].items()})
        found = faults(fork, "merge", *(["--commit"] if seed % 2 else []))
        assert {path for _, path, _, _ in found} == {path for kind in group for path in BREAKS[kind][2]}
        reported |= found
        assert reported <= audited(fork)
        if (fork.root / ".syncbot/merge.json").exists():
            reported |= faults(fork, "merge", "--continue")
        fork.commit({f"later{number}.py": "Z = 1\n"})
        assert reported <= audited(fork)

    assert reported <= audited(clone(fork, tmp_path / "fresh"))
    assert reported <= audited(clone(fork, tmp_path / "shallow", "--depth=1"))
    fork.commit({path: None for kind in kinds for path in BREAKS[kind][2]})
    assert audited(fork) == set()


def test_an_option_of_the_forks_own_that_a_resolution_dropped_stays_an_error(tmp_path):
    ours = {"cli.py": PARSER + "    parser.add_argument('--mine')\n", "use.py": "def f(args):\n    return args.mine\n"}
    upstream, fork = adopt(tmp_path, {"cli.py": PARSER}, ours)
    theirs = {"cli.py": PARSER + "    parser.add_argument('--other')\n"}
    upstream.commit(theirs)
    fork.syncbot("merge", "--without", "all")
    fork.write(theirs)
    error = ("undefined-args-attribute", "use.py", "args.mine", "error")

    assert error in audited(fork)
    assert faults(fork, "merge", "--continue") == {error}
    upstream.commit({"b.py": ""})
    fork.syncbot("merge", "--commit")
    assert error in audited(clone(fork, tmp_path / "fresh"))


@pytest.mark.parametrize("history", ["shallow", "squashed"])
def test_what_only_the_forks_lost_history_defined_stays_reported_until_mended(tmp_path, history):
    base = {"cli.py": PARSER, "store.py": STORE}
    upstream, fork = adopt(tmp_path, base, base)
    main = fork.head
    own = {"cli.py": PARSER + "    parser.add_argument('--my-steps')\n", "mine.py": ""}
    own["store.py"] = STORE + "\n    def drain_queue(self): ...\n"
    users = {"use.py": "import mine\n\n\ndef f(args, x):\n    x.drain_queue(mine, args.my_steps)\n"}
    fork.commit(own | users | {"go.sh": "run --my-steps 1\n"})
    theirs = {"cli.py": PARSER + "    parser.add_argument('--other')\n"}
    upstream.commit(theirs)
    fork.syncbot("merge")
    fork.write(base | theirs | {"mine.py": None})
    fork.git("add", "--all")
    reported = faults(fork, "merge", "--continue")
    assert {each[2] for each in reported} == {"mine", "args.my_steps", "drain_queue", "--my-steps"}

    if history == "squashed":
        fork.git("reset", "--soft", main)
        fork.commit()
    other = clone(fork, tmp_path / "other", *([] if history == "squashed" else ["--depth=1"]))

    assert reported <= audited(other)
    assert other.syncbot("verify").status == 1
    other.commit(own | {"cli.py": own["cli.py"] + "    parser.add_argument('--other')\n"})
    assert reported.isdisjoint(audited(other))


def test_a_value_that_only_the_fork_read_stays_reported(tmp_path):
    text = "def f(send):\n%s    a = 1\n    b = 2\n    c = 3\n    send(a, b, c%s)\n\n\ndef g(limit): ...\n"
    upstream, fork = adopt(tmp_path, {"m.py": text % ("", "")}, {"m.py": text % ("    limit = len(send)\n", ", limit")})
    upstream.commit({"m.py": text % ("", ", 4")})
    fork.syncbot("merge")
    fork.write({"m.py": text % ("    limit = len(send)\n", ", 4")})

    reported = faults(fork, "merge", "--continue")

    assert reported == {("unused-value", "m.py", "limit", "warning")}
    assert [each["line"] for each in fork.syncbot("verify", "--format", "json").json["findings"]] == [2]
    assert reported <= audited(clone(fork, tmp_path / "shallow", "--depth=1"))


def test_an_option_that_came_and_went_upstream_stays_an_error(tmp_path):
    upstream, fork = adopt(tmp_path, {"cli.py": PARSER}, {"cli.py": PARSER + "    pass\n"})
    upstream.commit({"cli.py": PARSER + "    parser.add_argument('--new')\n", "go.sh": "run --new\n"})
    fork.syncbot("merge", "--without", "all")
    fork.write({"cli.py": PARSER + "    return\n"})
    reported = faults(fork, "merge", "--continue")
    upstream.commit({"cli.py": PARSER + "    return\n"})
    fork.syncbot("merge", "--commit")

    assert reported == {("undefined-option", "go.sh", "--new", "error")}
    assert reported <= audited(fork)


def test_a_merge_does_not_warn_of_what_an_untouched_file_upstream_explains(tmp_path):
    read = "def f(args):\n    return args.from_another_package\n"
    upstream, fork = adopt(tmp_path, {"dropped.py": read}, {})
    upstream.commit({"new.py": "A = 1\n"})
    fork.commit({"new.py": "A = 2\n"})
    fork.syncbot("merge")
    fork.write({"new.py": read})

    assert faults(fork, "merge", "--continue") == set()


def test_a_file_that_does_not_parse_hides_no_error_of_the_merge(tmp_path):
    upstream, fork = adopted(tmp_path, "attribute")
    fork.commit({"old.py": "print args.warm_steps\n"})
    upstream.commit(BREAKS["attribute"][1])

    reported = faults(fork, "merge")

    assert ("undefined-args-attribute", "use_a.py", "args.warm_steps", "error") in reported
    assert reported <= audited(fork)


def test_an_accepted_finding_fails_no_merge_and_hides_no_other(tmp_path):
    upstream, fork = adopted(tmp_path, "module", "name")
    upstream.commit(BREAKS["module"][1] | BREAKS["name"][1])
    assert fork.syncbot("merge").status == 1
    fork.syncbot("audit", "accept", "use_d.py", "--reason", "It is installed.", "--by", "Ann")
    ledger = {".syncbot/ledgers/divergences.yaml": fork.read(".syncbot/ledgers/divergences.yaml")}
    fork.syncbot("merge", "--abort")
    fork.commit(ledger)

    assert faults(fork, "merge", "--dry-run") == {("missing-name", "use_h.py", "H", "error")}
    fork.commit({"use_h.py": None})
    assert fork.syncbot("merge", "--commit").status == 0
    fork.commit({"use_d.py": fork.read("use_d.py") + "import os\nimport solo\n"})
    assert ("missing-module", "use_d.py", "solo", "error") in audited(fork)
