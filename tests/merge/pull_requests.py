"""An upstream with numbered pull requests, and a renamed fork of it."""

from tests.repos import adopt

AUTHOR = "Contributor One <one@example.org>"


def rows(count=20, **changed):
    """Numbered lines, of which those that are named, as in `n3="new"`, are replaced. None removes one."""
    lines = (changed.get(f"n{n}", f"row {n}") for n in range(count))
    return "".join(f"{line}\n" for line in lines if line is not None)


def forked(folder, base=None, ours=None, **options):
    base = base or {name: rows() for name in ("a.txt", "b.txt", "c.txt")}
    return adopt(folder, base, base | (ours or {}), "--rename", "acme=zenith", **options)


def land(upstream, number, files, title="Change", body="", author=AUTHOR):
    """A squashed pull request, or without a number a plain commit."""
    upstream.write(files)
    upstream.git("add", "--all")
    subject = f"{title} (#{number})" if number else title
    dated = ("--author", author, "--date", "2024-03-04T05:06:07+09:00")
    upstream.git("commit", "--quiet", "--allow-empty", *dated, "--message", f"{subject}\n\n{body}")
    return upstream.head


def decide(fork, *words):
    run = fork.syncbot("ledger", "decide", *words, "--reason", "Decided.")
    assert run.status == 0, run.err
    fork.commit({}, "Decide")


def done(fork, *words):
    """The JSON of a command that needs nobody."""
    run = fork.syncbot(*words, "--format", "json")
    assert run.status == 0, run.out + run.err
    return run.json


def problems(fork):
    findings = fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"]
    return [(each["check"], each["path"]) for each in findings if each["severity"] != "note"]


def backlog(fork, key="waiting"):
    return {row["pr"]: row["state"] for row in fork.syncbot("status", "--format", "json").json[key]}
