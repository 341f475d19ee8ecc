"""Reads the conflicts of a fork."""


def conflicts(fork, *words):
    return fork.syncbot("conflicts", "--no-checks", *words, "--format", "json").json["conflicts"]


def ids(fork, *words):
    return [each["id"] for each in conflicts(fork, *words)]


def resolve(fork, *words, status=0):
    run = fork.syncbot("resolve", *words, "--format", "json")
    assert run.status == status, run.out + run.err
    return run.json


def state(fork):
    return fork.files(), fork.git("ls-files", "--stage"), fork.head
