"""Rules are versioned with the fork: a corrected one reaches every file in the next merge."""

import pytest

from tests.repos import adopt

RULES = ".syncbot/rules/local.yaml"


def rules(*entries):
    return "version: 1\nrules:\n" + "".join(
        f"  - {{id: r{n}, reason: r, {entry}}}\n" for n, entry in enumerate(entries)
    )


@pytest.fixture
def synced(tmp_path):
    base = {"a.txt": "use old\nnext\n", "b.txt": "also old\n", "blog/post.txt": "post\n"}
    first = rules("kind: text, pattern: old, to: wrong", "kind: exclude, scope: /blog/")
    upstream, fork = adopt(tmp_path, base, {"a.txt": "use wrong\nnext\n", "b.txt": "also wrong\n"}, rules=first)
    upstream.commit({"c.txt": "c\n"})
    assert fork.syncbot("merge", "--commit").status == 0
    return upstream, fork


def correct(fork, files=None):
    fork.commit({RULES: rules("kind: text, pattern: old, to: right", "kind: exclude, scope: /blog/"), **(files or {})})


def test_a_corrected_rule_reaches_untouched_files_and_is_reported_apart(synced):
    upstream, fork = synced
    correct(fork, {"a.txt": "use wrong\nthe fork's next\n"})
    upstream.commit({"c.txt": "c old\n"})

    run = fork.syncbot("merge", "--commit", "--format", "json")

    assert fork.files() == {"a.txt": b"use right\nthe fork's next\n", "b.txt": b"also right\n", "c.txt": b"c right\n"}
    causes = {file["path"]: (file["causes"], file["rules"]) for file in run.json["files"]}
    assert causes == {"a.txt": (["rules"], ["r0"]), "b.txt": (["rules"], ["r0"]), "c.txt": (["upstream"], [])}
    assert fork.syncbot("merge", "--format", "json").json["state"] == "up-to-date"


def test_it_conflicts_where_the_fork_edited_the_line(synced):
    _, fork = synced
    correct(fork, {"b.txt": "ours is wrong\n"})

    assert fork.syncbot("merge", "--format", "json").statuses == {"a.txt": "merged", "b.txt": "conflict"}


def test_a_lifted_exclusion_brings_the_files(synced):
    _, fork = synced
    fork.commit({RULES: rules("kind: text, pattern: old, to: wrong")})

    assert fork.syncbot("merge", "--format", "json").statuses == {"blog/post.txt": "added"}


def test_a_new_exclusion_removes_nothing(synced):
    _, fork = synced
    fork.commit({RULES: rules("kind: text, pattern: old, to: wrong", "kind: exclude, scope: [/blog/, /b.txt]")})

    fork.syncbot("merge")

    assert fork.read("b.txt") == "also wrong\n"


def test_a_new_path_rule_moves_the_file_with_the_forks_edit(synced):
    _, fork = synced
    moving = rules(
        "kind: text, pattern: old, to: wrong", "kind: exclude, scope: /blog/", "kind: path, from: b.txt, to: d/b.txt"
    )
    fork.commit({RULES: moving, "b.txt": "also wrong\nours\n"})

    assert fork.syncbot("merge", "--format", "json").statuses == {"d/b.txt": "renamed"}
    assert fork.read("d/b.txt") == "also wrong\nours\n"
