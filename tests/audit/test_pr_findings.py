from tests.ported_fork import ledger, ported, result, sync


def test_each_disposition_that_lacks_something_has_a_finding_of_its_own(tmp_path):
    upstream, fork = ported(tmp_path, {"acme/core.py": "CORE = 1\n"})
    upstream.commit({"acme/none.py": "NONE = 1\n"}, "Not taken (#1)")
    upstream.commit({"acme/half.py": "FIRST = 1\nSECOND = 2\n"}, "Half taken (#2)")
    upstream.commit({"acme/later.py": "LATER = 1\n"}, "Needs the engine (#3)")
    sync(fork)
    fork.commit({"zenith/none.py": None, "zenith/half.py": "FIRST = 1\n", "zenith/later.py": None})
    ledger(fork, "gaps", gaps=[{"id": "G1", "capability": "Later", "paths": ["/zenith/later.py"]}])

    findings = result(fork, "audit", "prs")["findings"]

    assert [(each["check"], each["severity"], each["subject"], each["path"]) for each in findings] == [
        ("omitted-pr", "error", "#1", "zenith/none.py"),
        ("partly-ported-pr", "warning", "#2", "zenith/half.py"),
        ("pr-waits-on-gap", "note", "#3", "zenith/later.py"),
    ]
