"""When a rule no longer keeps a file out, upstream's earlier changes to it arrive or are named."""

import pytest

from tests.merge.test_rule_changes import RULES, rules
from tests.repos import adopt

NO_RULES = "version: 1\nrules: []\n"


def listed(fork):
    notices = fork.syncbot("merge", "--commit", "--format", "json").json["notices"]
    return {each["path"]: [word.strip(",:") for word in each["reason"].split() if "#" in word] for each in notices}


def sync(upstream, fork, files, number):
    upstream.commit(files, f"Change (#{number})")
    assert fork.syncbot("merge", "--commit").status == 0


@pytest.mark.parametrize("kind", ["own", "precedence, take: ours"])
def test_each_file_is_named_with_its_commits_once(tmp_path, kind):
    base = {"d/edited": "1\n", "d/deleted": "deleted\n", "d/ported": "1\n", "d/still": "1\n", "d/kept": "1\n"}
    upstream, fork = adopt(tmp_path, base, base)
    sync(upstream, fork, {"d/edited": "2\n"}, 1)
    fork.commit({RULES: rules(f"kind: {kind}, scope: /d/")})
    sync(upstream, fork, {"d/edited": "3\n", "d/deleted": None, "d/ported": "2\n", "d/kept": "2\n"}, 2)
    sync(upstream, fork, {"d/edited": "4\n", "d/added": "added\n"}, 3)
    fork.commit({RULES: rules(f"kind: {kind}, scope: /d/kept"), "d/ported": "2\n"})

    assert listed(fork) == {"d/edited": ["#2", "#3"], "d/deleted": ["#2"], "d/added": ["#3"]}
    assert fork.syncbot("merge", "--format", "json").json["state"] == "up-to-date"


@pytest.mark.parametrize("kind", ["exclude", "patch"])
def test_what_was_left_out_arrives_and_a_missed_deletion_is_named(tmp_path, kind):
    upstream, fork = adopt(tmp_path, {"d/old": "old\n"}, {"d/old": "old\n"}, rules=rules(f"kind: {kind}, scope: /d/"))
    sync(upstream, fork, {"d/old": None, "d/new": "new\n"}, 1)
    fork.commit({RULES: NO_RULES})

    assert (listed(fork), fork.read("d/new")) == ({"d/old": ["#1"]}, "new\n")


def test_only_the_commits_in_a_lifted_section_are_named(tmp_path):
    def page(*bodies):
        return {"a.md": "".join(f"# {title}\n\n{body}\n\n" for title, body in zip("ABC", bodies, strict=True))}

    owned = rules("kind: own, scope: /a.md, sections: [{heading: A}, {heading: B}]")
    upstream, fork = adopt(tmp_path, page("a", "b", "c"), page("ours", "b", "c"), rules=owned)
    for number, bodies in enumerate([("a2", "b", "c"), ("a2", "b2", "c"), ("a2", "b2", "c2")], 1):
        sync(upstream, fork, page(*bodies), number)
    fork.commit({RULES: rules("kind: own, scope: /a.md, sections: [{heading: A}]")})

    assert listed(fork) == {"a.md": ["#2"]}


def test_a_file_that_missed_nothing_is_said_to_be_merged_again(tmp_path):
    base = {"d/ours": "1\n", "d/same": "1\n"}
    upstream, fork = adopt(tmp_path, base, base | {"d/ours": "2\n"}, rules=rules("kind: own, scope: /d/"))
    sync(upstream, fork, {"other": "1\n"}, 1)
    fork.commit({RULES: NO_RULES})

    out = fork.syncbot("merge").out

    assert ("d/ours" in out, "d/same" in out, "merged and audited from here on" in out) == (True, False, True), out
