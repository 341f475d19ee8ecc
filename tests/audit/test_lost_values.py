"""Values that nothing takes any more, and blocks with nothing left in them."""

import pytest

from syncbot.audit.checks import emptied_blocks, unused_values
from tests.audit.conftest import AuditedFork
from tests.audit.helpers import run, tree
from tests.repos import adopt

CODE = """
class Job:
    def run(self, seen):
        limit = self.size * 2
        head, tail = self.split()
        extras = []
        extras.append(head)
        seen = seen or []
        seen.append(1)
        return start(limit=limit, tail=tail, extras=extras)
"""
SCRIPT = 'TUNING=(\n  --fast\n)\nTUNING+=(--small)\nNAME="a"\nNAME="$NAME-b"\ntrain "${TUNING[@]}" --name $NAME\n'


@pytest.mark.parametrize(
    ("path", "text", "cut", "name"),
    [
        ("a.py", CODE, "limit=limit, ", "limit"),
        ("a.py", CODE, "tail=tail, ", "tail"),
        ("a.py", CODE, ", extras=extras", "extras"),
        ("a.py", CODE.replace("def", "async def"), "limit=limit, ", "limit"),
        ("a.py", "def f(url, timeout):\n    get(url, timeout=timeout)\n", ", timeout=timeout", "timeout"),
        ("a.py", "SIZE = count()\ndef f():\n    run(1, SIZE)\n", ", SIZE", "SIZE"),
        ("a.sh", SCRIPT, '"${TUNING[@]}"', "TUNING"),
        ("a.sh", SCRIPT, " --name $NAME", "NAME"),
        ("a.sh", "f() {\n  local n=$(nproc)\n  make -j$n\n}\n", " -j$n", "n"),
    ],
)
def test_reports_a_value_that_is_no_longer_passed_on(path, text, cut, name):
    fork = {path: text.replace(cut, "")}
    assert [each.subject for each in run(unused_values, fork, {path: text})] == [name]
    assert [each.subject for each in run(unused_values, fork, earlier=tree({path: text}))] == [name]
    assert run(unused_values, fork, fork) == run(unused_values, fork) == []


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("a.py", CODE, "limit=limit", "limit=lambda: limit"),
        ("a.py", CODE, "limit=limit", "limit=locals()"),
        ("a.py", "def f(a):\n    b = a.items\n    b.append(1)\n    g(b)\n", "    g(b)\n", ""),
        ("a.py", "def f():\n    global b\n    b = 1\n    g(b)\n", "    g(b)\n", ""),
        ("a.py", "N = 1\nrun(N)\n", "run(N)", "__all__ = ['N']"),
        ("a.py", "def f(a):\n    g(a)\n", "g(a)", "del a\n    g()"),
        ("a.py", "def f(a):\n    g(a)\n", "g(a)", "raise NotImplementedError"),
        ("shared.py", "N = 1\nrun(N)\n", "run(N)", ""),
        ("a.sh", "N=1\nrun $N\n", "run $N", "export N"),
        ("a.sh", "N=1\nrun $N\n", "N=1\nrun $N", "N=1 run"),
        ("a.sh", "N=1\nrun $N\n", "run $N", "run $((N + 1))"),
        ("a.sh", "N=1\nrun $N\n", "N=1\nrun $N", "set -a\nN=1\nrun"),
        ("a.sh", "N=1\nrun $N\n", "run $N", "source common.sh"),
    ],
)
def test_a_value_that_is_taken_in_another_way_is_used(path, text, old, new):
    others = {"common.sh": "run $N\n", "user.py": "from shared import N\n"}
    assert run(unused_values, {path: text.replace(old, new), **others}, {path: text}) == []


@pytest.mark.parametrize(
    ("path", "text", "cut"),
    [
        ("a.md", "Use:\n\n```bash\n--fast\n```\n\nOr:\n\n```bash\n--slow\n```\n", "--slow\n"),
        ("a.md", "Use:\n\n~~~python\n# Quicker\nrun(fast=True)\n~~~\n", "run(fast=True)\n"),
        ("a.md", "- Use:\n\n  ```sh\n  ARGS=(\n    --fast\n  )\n  ```\n", "    --fast\n"),
        ("a.rst", "Use:\n\n.. code-block:: sh\n   :caption: Quick\n\n   run\n\nEnd.\n", "   run\n"),
        ("a.sh", "ARGS=(\n  # Quicker\n  --fast\n)\n", "  --fast\n"),
        ("a.sh", "ARGS=()\nARGS+=(--fast)\n", "--fast"),
        ("a.sh", 'ARGS="--fast"\n', "--fast"),
        ("a.sh", "python serve.py \\\n  --fast\n", " \\\n  --fast"),
    ],
)
def test_reports_a_block_that_has_content_only_upstream(path, text, cut):
    fork = {path: text.replace(cut, "")}
    assert [each.check for each in run(emptied_blocks, fork, {path: text})] == ["emptied-block"]
    assert run(emptied_blocks, {path: f"echo\n{fork[path]}"}, fork) == []


def test_an_empty_array_of_the_forks_own_is_no_loss():
    assert run(emptied_blocks, {"a.sh": "OURS=()\nARGS=(--slow)\n"}, {"a.sh": "ARGS=(--fast)\n"}) == []


def test_merge_and_audit_report_what_a_rule_left_behind(tmp_path):
    rules = "version: 1\nrules:\n  - {id: gone, kind: flag, reason: No such thing., from: --pages, drop: true}\n"
    upstream, adopted = adopt(tmp_path, {"a.txt": "a\n"}, {"a.txt": "a\n"}, "--rename", "oak=elm", rules=rules)
    fork = AuditedFork(adopted.root)
    upstream.commit(
        {
            "run.sh": "OAK_PAGES=$(nproc)\nARGS=(\n  --pages $OAK_PAGES\n)\ntrain ${ARGS[@]}\n",
            "use.md": "Set:\n\n```bash\n--pages 4\n```\n",
        }
    )
    expected = {("unused-value", "run.sh"), ("emptied-block", "run.sh"), ("emptied-block", "use.md")}
    merged = fork.syncbot("merge", "--format", "json").json["findings"]
    assert {(each["check"], each["path"]) for each in merged} == expected
    assert {each[:2] for each in fork.findings()} == expected
