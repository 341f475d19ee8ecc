"""The checks that the rules drive, and the fixes that they make certain."""

import ast
import shlex

import pytest

from tests.repos import adopt


@pytest.mark.parametrize(
    ("path", "old", "new", "check", "subject"),
    [
        ("elm/engine.py", "ELM_DEBUG", "OAK_DEBUG", "leftover-name", "OAK_DEBUG"),
        ("train.py", "from elm.engine", "from oak.engine", "leftover-name", "oak.engine"),
        ("guide.md", "elm drives", "oak drives", "leftover-name", "oak"),
        ("guide.md", "drives tURBO", "drives TuRBO", "casing-artifact", "TuRBO"),
        ("guide.md", "acme/oak/pull/7", "acme/elm/pull/7", "translated-provenance", "acme/elm/pull/7"),
        ("run.sh", "forest/elm", "elmhub/elm", "translated-provenance", "elmhub/elm"),
        ("run.sh", "pkill -f 'turbo serve'", "pkill turbo", "bad-idiom", "pkill turbo"),
    ],
)
def test_finds_and_fixes_what_a_word_swap_got_wrong(elm, path, old, new, check, subject):
    right = elm.read(path)
    elm.edit(path, old, new)
    assert (check, path, subject) in elm.findings()
    result = elm.syncbot("audit", "whole-tree", "--fix")
    assert f"--- a/{path}" in result.out
    assert elm.read(path) == right
    assert result.status == 0


@pytest.mark.parametrize(
    ("path", "text", "check", "subject"),
    [
        ("ours.py", "def f():\n    import steam.core\n", "leftover-name", "steam.core"),
        ("ours.sh", "train --save /models/run_oak\n", "leftover-name", "run_oak"),
        ("ours.md", "Start the STEam server.\n", "leftover-name", "STEam"),
        ("oak_notes.txt", "Notes\n", "leftover-name", "oak_notes.txt"),
        ("ours.py", "class tURBOEngine: ...\n", "casing-artifact", "tURBOEngine"),
        ("ours.md", "Start an tURBO server.\n", "casing-artifact", "an tURBO"),
        ("ours.py", "run = ['pkill', 'turbo']\n", "bad-idiom", "pkill', 'turbo"),
    ],
)
def test_looks_in_the_forks_own_files_too(elm, path, text, check, subject):
    elm.write({path: text})
    assert elm.findings() == [(check, path, subject)]


@pytest.mark.parametrize(
    "text",
    [
        "# Unlike oak, this waits.\n",
        "# ref: STEam\n",
        "echo cloak soak steamed\n",
        "echo tURBO TURBO_HOME TurboConfig tURBOWorker\n",
        "pkill turbo-router\n# Never run pkill turbo\n",
        "docker run forest/elm\n",
    ],
)
def test_keeps_quiet_on_look_alikes(elm, text):
    elm.write({"ours.sh": text})
    assert elm.findings() == []


def test_reports_credit_that_is_gone_unless_its_code_went_too(elm):
    elm.edit("elm/engine.py", "# ref: STEam\n", "")
    assert elm.findings() == [("lost-attribution", "elm/engine.py", "# ref: STEam")]
    elm.edit("elm/engine.py", "class TURBOEngine:", "class TURBOEngine(dict):")
    assert "lost-attribution" not in [check for check, _, _ in elm.findings()]


def test_an_idiom_from_the_config(elm):
    elm.configure(idioms=[{"pattern": r"rm -rf /tmp/\*", "reason": "it is shared"}])
    elm.write({"a.sh": "rm -rf /tmp/* /tmp/a\n"})
    assert elm.findings() == [("bad-idiom", "a.sh", "rm -rf /tmp/*")]


def test_fix_leaves_what_is_not_certain_and_every_other_byte(elm):
    before = b"\xef\xbb\xbf# caf\xe9\r\npip install a>=1\r\ncd /root/oak"
    (elm.root / "ours.sh").write_bytes(before)
    (elm.root / "ours.sh").chmod(0o755)
    assert len(elm.audit("--fix", "--dry-run")["fixes"]) == 1
    assert (elm.root / "ours.sh").read_bytes() == before
    assert elm.findings("--fix") == [("leftover-name", "ours.sh", "oak")]
    assert (elm.root / "ours.sh").read_bytes() == before.replace(b"a>=1", b'"a>=1"')
    assert (elm.root / "ours.sh").stat().st_mode & 0o111


def test_fix_quotes_a_command_to_suit_its_place(elm):
    elm.skip_to(elm.upstream.commit({"stop.py": "command = 'pkill steam; true'\n"}))
    elm.write({"stop.py": "command = 'pkill turbo; true'\n"})
    assert elm.findings("--fix") == []
    command = ast.literal_eval(elm.read("stop.py").removeprefix("command = "))
    assert shlex.split(command.removesuffix("; true")) == ["pkill", "-f", "turbo serve"]


def test_fix_never_touches_credit_on_the_same_line(elm):
    elm.edit("guide.md", "See acme", "See oak and acme")
    assert elm.audit("--fix")["fixes"] == []


def test_a_protected_bare_name_does_not_make_the_new_name_suspect(elm):
    rule = "  - {id: folder, kind: protect, reason: Not ours., pattern: '(?<=/opt/)steam'}\n"
    elm.write({".syncbot/rules/local.yaml": elm.read(".syncbot/rules/local.yaml") + rule, "go.sh": "turbo start\n"})
    elm.skip_to(elm.upstream.commit({"go.sh": "/opt/steam/start\n"}))
    assert "translated-provenance" not in [check for check, _, _ in elm.findings()]


def leftovers(fork):
    findings = fork.syncbot("audit", "whole-tree", "--format", "json").json["findings"]
    return {(each["path"], each["severity"]) for each in findings if each["check"] == "leftover-name"}


@pytest.mark.parametrize(("more", "severity"), [("", "warning"), ('SENT = "newt.send(0)"\n', "error")])
def test_a_name_that_the_fork_keeps_everywhere_is_no_error(tmp_path, more, severity):
    files = {"a.py": "".join(f'SCRIPT{number} = "tadpole.send({number})"\n' for number in range(3))}
    _, fork = adopt(tmp_path, files, files | {"b.py": more}, "--rename", "tadpole=newt")

    assert leftovers(fork) == {("a.py", severity)}


def test_a_changelog_may_name_upstream(tmp_path):
    files = dict.fromkeys(("CHANGES", "guide.md"), "Start tadpole first.\n")
    _, fork = adopt(tmp_path, files, files, "--rename", "tadpole=newt")

    assert {each for each in leftovers(fork) if each[1] != "note"} == {("guide.md", "warning")}


def test_a_name_with_a_hyphen_is_a_word_of_a_message_like_any_other(tmp_path):
    files = {"a.py": 'TITLE = "the pond-kit test clip"\n'}
    _, fork = adopt(tmp_path, files, files, "--rename", "pond-kit=lake-kit")

    assert leftovers(fork) == {("a.py", "warning")}
