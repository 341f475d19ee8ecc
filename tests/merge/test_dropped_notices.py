"""What the rules drop is gone from the merged file, so the merge names all of it."""

import json

from tests.repos import adopt

RULES = [
    {"id": "flags", "kind": "flag-family", "reason": "The engine's.", "from": "--steam-", "to": "--turbo-"},
    {"id": "valves", "kind": "flag", "reason": "There are none.", "from": ["inlet", "outlet"], "drop": True},
]


def test_two_flags_that_one_rule_drops_from_one_line_are_both_named(tmp_path):
    base = {"run.sh": "train --epochs 1\n"}
    upstream, fork = adopt(tmp_path, base, base, rules=json.dumps({"version": 1, "rules": RULES}))
    upstream.commit({"run.sh": "train --steam-inlet 1 --steam-outlet 2 --epochs 3\n"}, "Open the valves (#5)")

    notices = fork.syncbot("merge", "--format", "json").json["notices"]

    assert fork.read("run.sh") == "train --epochs 3\n"
    assert [(each["action"], each["text"]) for each in notices] == [
        ("dropped", "--steam-inlet 1"),
        ("dropped", "--steam-outlet 2"),
    ]
