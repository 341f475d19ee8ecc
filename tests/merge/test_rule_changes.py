"""Rules are versioned with the fork: a corrected one reaches every file in the next merge."""

import pytest

from tests.repos import Repo, adopt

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


RENAMES = "kind: flag, from: --old-limit, to: --limit"
ONLY_ASKS = "kind: flag, from: --old-limit, review: true"
USES = {"cli.py": 'parser.add_argument(\n    "--old-limit",\n)\n', "run.sh": "echo go\nrun --old-limit 3\n"}
RENAMED = {path: text.replace("--old-", "--") for path, text in USES.items()}


def reviews(run):
    return [(each["path"], each["line"]) for each in run.json["notices"] if each["action"] == "review"]


def test_a_hand_port_keeps_a_name_that_its_rule_no_longer_writes(tmp_path):
    upstream, fork = adopt(tmp_path, USES, {**RENAMED, "own.sh": "run --limit 9\n"}, rules=rules(RENAMES))
    upstream.commit({"c.txt": "c\n"})
    fork.syncbot("merge", "--commit")
    fork.commit({RULES: rules(ONLY_ASKS)})
    upstream.commit({"run.sh": "set -e\n" + USES["run.sh"]})

    run = fork.syncbot("merge", "--commit", "--format", "json")

    assert (run.status, reviews(run)) == (0, [("cli.py", 2), ("run.sh", 3)])
    assert fork.files()["cli.py"].decode() == RENAMED["cli.py"]
    assert fork.files()["run.sh"] == b"set -e\necho go\nrun --limit 3\n"


def test_a_flag_that_was_listed_before_does_not_keep_a_correction_from_its_line(tmp_path):
    base = {"run.sh": "run --old-limit 3 old\n"}
    first = rules(ONLY_ASKS, "kind: text, pattern: ' old', to: ' wrong'")
    upstream, fork = adopt(tmp_path, base, {"run.sh": "run --old-limit 3 wrong\n"}, rules=first)
    upstream.commit({"c.txt": "c\n"})
    fork.syncbot("merge", "--commit")
    fork.commit({RULES: first.replace("wrong", "right")})

    fork.syncbot("merge", "--commit")

    assert fork.files()["run.sh"] == b"run --old-limit 3 right\n"


def test_a_fork_that_the_rules_made_gets_upstreams_name_back(tmp_path):
    upstream, fork = Repo(tmp_path / "upstream"), Repo(tmp_path / "fork")
    cutoff = upstream.commit(USES)
    assert fork.syncbot("init", "--upstream", upstream.root, "--at", cutoff).status == 0
    fork.commit({**RENAMED, RULES: rules(RENAMES)})
    upstream.commit({"c.txt": "c\n"})
    fork.syncbot("merge", "--commit")
    fork.commit({RULES: rules(ONLY_ASKS)})

    run = fork.syncbot("merge", "--commit", "--format", "json")

    assert reviews(run) == [("cli.py", 2), ("run.sh", 2)]
    assert {path: fork.read(path) for path in USES} == USES
