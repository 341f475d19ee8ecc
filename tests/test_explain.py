import pytest

from tests.repos import adopt

RULES = "version: 1\nrules: [{id: blog, kind: exclude, reason: Their story., scope: /blog/}]\n"


@pytest.fixture
def pair(tmp_path):
    base = {"acme/a.py": "def f():\n    size = 10\n    return size\n", "blog/a.md": "post\n"}
    ours = {"zenith/a.py": "def f():\n    size = 10\n    return size\n"}
    upstream, fork = adopt(tmp_path, base, ours, "--rename", "acme=zenith", rules=RULES)
    upstream.commit({"acme/a.py": 'def f():\n    size = 10\n    print("acme")\n    return size\n'}, "Greet (#5)")
    fork.syncbot("merge", "--commit")
    fork.commit({"zenith/a.py": 'import os\ndef f():\n    size = 16\n    print("zenith")\n    return size\n'}, "Grow")
    return upstream, fork


def explained(fork, place):
    return fork.syncbot("explain", place, "--format", "json").json


def test_a_translated_line_names_upstreams_line_its_pr_and_the_rule(pair):
    found = explained(pair[1], "zenith/a.py:4")

    assert (found["origin"], found["where"]) == ("translated", "f")
    assert (found["upstream_path"], found["upstream_line"], found["upstream_text"]) == (
        "acme/a.py",
        3,
        '    print("acme")',
    )
    assert found["upstream_change"].endswith("Greet (#5)")
    assert [rule["id"] for rule in found["rules"]] == ["rename-acme"]


@pytest.mark.parametrize(
    ("line", "origin", "by_the_fork"), [(1, "fork", True), (3, "edited", True), (5, "upstream", False)]
)
def test_other_lines(pair, line, origin, by_the_fork):
    found = explained(pair[1], f"acme/a.py:{line}")

    assert (found["path"], found["origin"]) == ("zenith/a.py", origin)
    assert (found["fork_change"] or "").endswith("Grow") is by_the_fork


def test_an_excluded_file_names_its_rule(pair):
    text = pair[1].syncbot("explain", "blog/a.md").out

    assert "is not in the fork" in text
    assert "blog (excluded; .syncbot/rules/local.yaml:2): Their story." in text


def test_a_line_in_a_conflict(pair):
    upstream, fork = pair
    upstream.commit({"acme/a.py": 'def f():\n    size = 99\n    print("acme")\n    return size\n'}, "Enlarge (#6)")
    fork.syncbot("merge")

    assert explained(fork, "zenith/a.py:4")["merge"]["conflicts"][0]["upstream_commits"] == ["#6"]
    assert explained(fork, "zenith/a.py:1")["merge"] is None


@pytest.mark.parametrize("place", ["nowhere.py", "zenith/a.py:99", "zenith/a.py:0", "../upstream/acme/a.py"])
def test_a_place_that_does_not_exist(pair, place):
    assert pair[1].syncbot("explain", place).status == 2
