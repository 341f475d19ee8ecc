import subprocess
import sys
from pathlib import Path

import pytest

from syncbot.adoption.existing_fork import load_profile
from syncbot.errors import SyncbotError
from syncbot.rulecheck.examples import check_examples
from syncbot.rules.packs import pack_files
from syncbot.rules.ruleset import RuleSet
from syncbot.system.shipped import shipped


def rule_set(*rules, **files):
    text = "version: 1\nrules:\n" + "".join(f"  - {{{rule}}}\n" for rule in rules)
    return RuleSet({"a.yaml": text.encode()} | {f"{name}.yaml": data.encode() for name, data in files.items()})


@pytest.mark.parametrize("profile", sorted(path.stem for path in shipped("rules", "profiles").glob("*.yaml")))
def test_every_shipped_example_holds(profile):
    assert check_examples(RuleSet(pack_files(load_profile(profile).packs))) == []


@pytest.mark.parametrize(
    ("rule", "cause", "fix"),
    [
        ("id: a, kind: nmae, reason: r", "`kind` cannot be 'nmae'", "module, name"),
        ("id: a, kind: name, from: x, to: y", "`reason` is missing", "`reason:`"),
        ("id: a, kind: name, reason: r, from: [x], to: y", "`from` has the wrong form", "text"),
        ("id: a, kind: text, reason: r, pattern: '(', to: y", "not a regular expression", "Escape"),
        (r"id: a, kind: text, reason: r, pattern: x, to: '\2'", "not a valid replacement", "backslash"),
        ("id: a, kind: path, reason: r, from: x, to: ../y", "not a path from the top", "Leave out"),
        ("id: a, kind: exclude, reason: r", "names no paths", "scope"),
        ("id: a, kind: flag, reason: r, from: --x, to: --y, drop: true", "two actions", "Keep one"),
        ("id: a, kind: flag, reason: r, from: --x, drop: perhaps", "`drop` has the wrong form", "`true` or `false`"),
        ("id: a, kind: flag, reason: r, from: x", "no flag-family", "whole flag"),
        ("id: a, kind: flag, reason: r, from: --x, cases: [{emit: [--y <z>]}]", "does not read", "`from`"),
        ("id: first, kind: env, reason: r, from: X", "is taken by a.yaml:3", "another id"),
    ],
)
def test_a_bad_rule_gets_its_file_line_and_fix(rule, cause, fix):
    with pytest.raises(SyncbotError) as caught:
        rule_set("id: first, kind: env, reason: r, from: Y", rule)

    assert (caught.value.file, caught.value.line) == ("a.yaml", 4)
    assert cause in caught.value.cause
    assert fix in caught.value.fix


def test_a_second_flag_family_is_refused_at_its_line():
    with pytest.raises(SyncbotError, match=r"a.yaml:4: `b` is a second flag-family\nfix: .*`a`"):
        rule_set(*(f"id: {name}, kind: flag-family, reason: r, from: --x-, to: --y-" for name in "ab"))


@pytest.mark.parametrize(
    ("rule", "sign_off"),
    [
        ("exclude", "exclusion"),
        ("precedence, take: drop", "exclusion"),
        ("own", "overlay"),
        ("own, sections: [{heading: Install}]", "overlay"),
        ("precedence, take: ours", "overlay"),
        ("precedence, take: theirs", None),
        ("patch", None),
        ("name, from: x, to: y", None),
    ],
)
def test_a_rule_that_keeps_upstream_out_of_the_fork_needs_a_sign_off(rule, sign_off):
    assert rule_set(f"id: a, reason: r, scope: /docs/, kind: {rule}").get("a").sign_off() == sign_off


def test_loading_rules_and_translating_plain_python_does_not_import_libcst():
    code = (
        "import sys; from tests.translate.helpers import translated;"
        "print(translated('a.py', 'import slime'), 'libcst' in sys.modules);"
        "translated('a.py', 'from sglang.srt.server_args import ServerArgs');"
        "print('libcst' in sys.modules)"
    )
    top = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=top, text=True) == "import vime False\nTrue\n"


def test_a_rule_can_be_disabled_from_another_file_but_only_a_real_one():
    rule = "id: a, kind: env, reason: r, from: X"

    assert rule_set(rule, b="version: 1\ndisable: [a]\n").rules == []
    with pytest.raises(SyncbotError, match="no rule `c` to disable"):
        rule_set(rule, b="version: 1\ndisable: [c]\n")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("pattern: a, to: b", "no example"),
        ("pattern: a, to: b, examples: [{before: a, after: c}]", "'a' becomes 'b', not 'c'"),
        ("pattern: a, to: aa, examples: [{before: a, after: aa}]", "a second time"),
        ("pattern: a, to: b, scope: '*.py', examples: [{before: a}]", "acts on none"),
    ],
)
def test_a_rule_whose_examples_fail(rule, message):
    (problem,) = check_examples(rule_set(f"id: x, kind: text, reason: r, {rule}"))

    assert (problem.rule, problem.line, message in problem.message) == ("x", 3, True)
