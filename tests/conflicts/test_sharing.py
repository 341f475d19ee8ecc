from tests.conflicts.asking import ids, resolve
from tests.merge.pull_requests import done, rows
from tests.repos import Repo


def shared_with_a_colleague(fork):
    resolve(fork, "a.txt", "gone.txt", "--take", "ours", "--reason", "Ours is right.")
    done(fork, "merge", "--abort")
    assert resolve(fork, "--share")["paths"] == ["a.txt", "gone.txt"]
    fork.commit({}, "Share answers")
    fork.git("clone", "--quiet", ".", fork.root.with_name("other"))
    return Repo(fork.root.with_name("other"))


def test_a_colleague_gets_the_answers_with_their_reasons(fork):
    other = shared_with_a_colleague(fork)

    settled = other.syncbot("merge", "--format", "json").json["settled"]

    assert [(each["path"], each["by"], each["reason"].endswith(": Ours is right.")) for each in settled] == [
        ("a.txt", "remembered", True),
        ("gone.txt", "remembered", True),
    ]
    assert (other.read("a.txt"), len(ids(other))) == (rows(n2="fork one", n8="clean", n15="fork two"), 2)


def test_answers_that_the_cutoff_has_passed_are_removed(fork):
    other = shared_with_a_colleague(fork)
    other.syncbot("merge")
    resolve(other, ".", "--take", "theirs")
    done(other, "merge", "--continue")

    assert resolve(other, "--share") == {"folder": ".syncbot/answers", "paths": [], "removed": 2}


def test_a_broken_answer_is_named(fork):
    other = shared_with_a_colleague(fork)
    other.commit(dict.fromkeys(other.git("ls-files", ".syncbot/answers").splitlines(), "<<<<<<<\n"))

    run = other.syncbot("merge")

    assert (run.status, ".syncbot/answers" in run.err) == (2, True)
