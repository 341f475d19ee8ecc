"""The accounting doubts a merge only with a reason, and says what is so."""

import pytest

from tests.merge.test_accounting import merge, pair

PAD = " " * 16
AGAIN = "\n\ndef again(job):\n    if job.is_fast:\n        job.run()\n    else:\n        job.run()\n"


def option(name):
    return f"    add(\n{PAD}{name!r},\n    )\n"


def groups(first, second):
    return f"def colours(add):\n{first}    return add\n\n\n{second}def end():\n    return 0\n"


def sounds(body):
    return f"def sounds(add):\n{body}    add(play)\n    return add\n\n\n"


def branches(*lines):
    return "def pick(job):\n" + "".join(f"    {line}\n" for line in lines) + "    return job.done()\n" + AGAIN


FAST = ("if job.is_fast:", "    job.run()")
SLOW = ('elif job.settings.speed == "slow":', "    job.run()")
REST = ("else:", "    job.run()")


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        (
            groups(option("--red"), sounds(option("--bell"))),
            groups(option("--red") + option("--cyan"), sounds("")),
            groups(option("--red"), ""),
        ),
        (
            branches(*FAST, *SLOW, *REST, '    assert job.settings.speed == "even"'),
            branches(*FAST, *REST, '    assert job.settings.speed == "even"'),
            branches(*FAST, "elif idle():", "    sleep()", *REST, '    assert job.settings.speed != "odd"'),
        ),
    ],
    ids=["a line that only its indentation makes alike", "an edit of another line"],
)
def test_a_new_line_is_not_taken_for_the_edit_of_one_in_a_conflict(tmp_path, base, ours, theirs):
    _, fork = pair(tmp_path, "a.py", base, ours, theirs)

    run = merge(fork)

    assert [each["kind"] for file in run.json["files"] for each in file["conflicts"]] == ["content"]
    assert [each["detail"] for each in run.json["notices"] if each["action"] == "review"] == []


def steps(first, second, own):
    return (
        f"def load(job):\n    job.open()\n{first}    job.read()\n    job.log()\n\n\n"
        f"def save(job):\n    job.lock()\n{second}    job.log()\n    job.log()\n{own}    job.close()\n"
    )


@pytest.mark.parametrize("moved", ["    pass\n", "    job.check(1)\n", "    job.check(1)\n    job.check(2)\n"])
def test_lines_that_upstream_moved_to_above_the_forks_do_not_displace_it(tmp_path, moved):
    own = "    job.sign()\n"
    _, fork = pair(tmp_path, "a.py", steps(moved, "", ""), steps(moved, "", own), steps("", moved, ""))

    assert (merge(fork).statuses, fork.read("a.py")) == ({"a.py": "merged"}, steps("", moved, own))


def test_a_line_that_the_fork_added_to_a_moved_one_is_not_left_behind(tmp_path):
    moved, union = "    job.check(1)\n", {".gitattributes": "* merge=mine\n"}
    ours = steps(moved + "    job.sign()\n", "", "")
    _, fork = pair(tmp_path, "a.py", steps(moved, "", ""), ours, steps("", moved, ""), **union)
    (tmp_path / "answer").write_text(steps("    job.sign()\n", moved, ""))
    fork.git("config", "merge.mine.driver", f"cp {tmp_path / 'answer'} %A")

    assert merge(fork).statuses == {"a.py": "conflict"}


@pytest.mark.parametrize(
    ("path", "base", "ours", "theirs", "doubt"),
    [
        (
            "a.txt",
            "wait(10)\nok\nok\nend\n",
            "ok\nok\nwait(20)\nend\n",
            "ok\nok\nend\n",
            "upstream removed `wait(10)`, which the fork seems to have changed to `wait(20)`",
        ),
        (
            "requirements.txt",
            "six==1\na\nb\nc\n",
            "a\nb\nc\n",
            "a\nb\nc\nsix==2\n",
            "the fork removed `six==1`, which upstream seems to have changed to `six==2`",
        ),
    ],
)
def test_a_moved_edit_of_a_removed_line_is_named_with_that_line(tmp_path, path, base, ours, theirs, doubt):
    _, fork = pair(tmp_path, path, base, ours, theirs)

    (file,) = merge(fork).json["files"]

    assert [each["message"] for each in file["conflicts"]] == [f"git merged it without a conflict, but {doubt}."]
