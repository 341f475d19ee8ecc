"""The merge of rule files, from text to text."""

import codecs
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syncbot.adoption.update.answers import TakenSides
from syncbot.adoption.update.rule_files import merge_rule_files
from syncbot.errors import SyncbotError
from syncbot.rules.ruleset import RuleSet

TOP = ".syncbot/rules/"
ONE, TWO, LOCAL = "1-pack/one.yaml", "1-pack/two.yaml", "local.yaml"


def rule(name, source=None, to="--new", more=""):
    return f"  - id: {name}\n    kind: flag\n    reason: Why.\n    from: {source or f'--{name}'}\n    to: {to}\n{more}"


def file(*rules, head=""):
    return f"version: 1\n{head}rules:\n" + "\n".join(rules)


A, B, C, D = map(rule, "abcd")
NEW_A, OUR_A = rule("a", to="--theirs"), rule("a", to="--ours")


def merge(base, ours, theirs, *takes):
    """The files, which must load, and the conflicts. `base` may be a list."""
    sides = TakenSides(takes)

    def stored(files):
        return {TOP + name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}

    bases = list(map(stored, base if isinstance(base, list) else [base]))
    merged = merge_rule_files(bases, stored(ours), stored(theirs), sides)
    RuleSet(merged.files)
    again = merge_rule_files([stored(theirs)], merged.files, stored(theirs), TakenSides(()))
    assert (again.files, again.changes) == (merged.files, [])
    files = {path.removeprefix(TOP): data.decode(errors="surrogateescape") for path, data in merged.files.items()}
    return files, {each.id: each.kind for each in sides.conflicts}


CLEAN = {
    "each side changes another rule": (
        {ONE: file(A, B)},
        {ONE: file(A, rule("b", to="--ours"))},
        {ONE: file(NEW_A, B)},
        {ONE: file(NEW_A, rule("b", to="--ours"))},
    ),
    "a switch may be spelt in capitals": (
        {ONE: file(A + "    review: true\n")},
        {ONE: file(A + "    review: True\n")},
        {ONE: file(NEW_A + "    review: true\n")},
        {ONE: file(NEW_A + "    review: true\n")},
    ),
    "both make the same change": ({ONE: file(A)}, {ONE: file(NEW_A)}, {ONE: file(NEW_A)}, {ONE: file(NEW_A)}),
    "comments stay on a rule that is corrected": (
        {ONE: file(A, B)},
        {ONE: file("  # Ask Ann.\n" + A.replace("--new", "--new  # checked"), B, head="# Ours.\n") + "# The end.\n"},
        {ONE: file(NEW_A, B)},
        {ONE: file("  # Ask Ann.\n" + rule("a", to="--theirs  # checked"), B, head="# Ours.\n") + "# The end.\n"},
    ),
    "an edited rule follows a split": (
        {ONE: file(A, B)},
        {ONE: file(OUR_A, B)},
        {ONE: file(B), TWO: file(C, A)},
        {ONE: file(B), TWO: file(C, OUR_A)},
    ),
    "an own rule stays behind its neighbour when the file is split up": (
        {ONE: file(A, B)},
        {ONE: file(A, D, B)},
        {"1-pack/x.yaml": file(B), "1-pack/y.yaml": file(A, C)},
        {"1-pack/x.yaml": file(B), "1-pack/y.yaml": file(A, C, D)},
    ),
    "an override follows its rule to a later file": (
        {ONE: file(B, A)},
        {ONE: file(B, rule("mine", "--b"), D, A)},
        {ONE: file(A), TWO: file(B, C)},
        {ONE: file(D, A), TWO: file(B, C, rule("mine", "--b"))},
    ),
    "an own rule stays last": ({ONE: file(A)}, {ONE: file(A, D)}, {ONE: file(A, B)}, {ONE: file(A, B, D)}),
    "a deleted rule stays deleted": ({ONE: file(A, B)}, {ONE: file(B)}, {ONE: file(NEW_A, B)}, {ONE: file(B)}),
    "a deleted rule is not switched off": (
        {ONE: file(A, B), TWO: file(C)},
        {ONE: file(B), TWO: file(C)},
        {ONE: file(A, B), TWO: file(C, head="disable: [a, b]\n")},
        {ONE: file(B), TWO: file(C, head="disable: [b]\n")},
    ),
    "a deleted file gets no new rule": (
        {ONE: file(A), TWO: file(B)},
        {ONE: file(A)},
        {ONE: file(A), TWO: file(B, C)},
        {ONE: file(A)},
    ),
    "a deleted pack gets no new file": (
        {ONE: file(A), "2-more/x.yaml": file(B)},
        {ONE: file(A)},
        {ONE: file(A), "2-more/x.yaml": file(B), "2-more/y.yaml": file(C)},
        {ONE: file(A)},
    ),
    "a rule that is gone is no longer switched off": (
        {ONE: file(A, B)},
        {ONE: file(A, B), LOCAL: file(head="disable: [a, b]  # not here\n")},
        {ONE: file(B)},
        {ONE: file(B), LOCAL: file(head="disable: [b]  # not here\n")},
    ),
    "a renamed rule keeps its edit, and stays off": (
        {ONE: file(A, B)},
        {ONE: file(OUR_A, B), LOCAL: file(head="disable: [b]\n")},
        {ONE: file(rule("x", "--a"), rule("y", "--b"))},
        {ONE: file(rule("x", "--a", "--ours"), rule("y", "--b")), LOCAL: file(head="disable: [y]\n")},
    ),
    "a rule that the fork switched on stays on": (
        {ONE: file(A, B), TWO: file(C, head="disable: [a]\n")},
        {ONE: file(A, B), TWO: file(C)},
        {ONE: file(A, B), TWO: file(C, head="disable: [a, b]\n")},
        {ONE: file(A, B), TWO: file(C, head="disable: [b]\n")},
    ),
    "a rule that the fork switched off too stays off": (
        {ONE: file(A), TWO: file(C, head="disable: [a]\n")},
        {ONE: file(A), TWO: file(C, head="disable: [a]\n"), LOCAL: file(head="disable: [a]\n")},
        {ONE: file(A), TWO: file(C)},
        {ONE: file(A), TWO: file(C), LOCAL: file(head="disable: [a]\n")},
    ),
    "a rule is corrected where the fork moved it": (
        {ONE: file(A, B)},
        {ONE: file(B), LOCAL: file(D, A)},
        {ONE: file(NEW_A, B)},
        {ONE: file(B), LOCAL: file(D, NEW_A)},
    ),
    "the fork's order stays": (
        {ONE: file(A, B, C)},
        {ONE: file(B, C, A)},
        {ONE: file(NEW_A, B, D, C)},
        {ONE: file(B, D, C, NEW_A)},
    ),
    "the fork's name of a file stays": (
        {ONE: file(A)},
        {"1-pack/mine.yaml": file(A)},
        {ONE: file(A, B)},
        {"1-pack/mine.yaml": file(A, B)},
    ),
    "a renamed file keeps the fork's heading": (
        {ONE: file(A)},
        {ONE: file(A, head="# Ours.\n")},
        {TWO: file(A, B)},
        {TWO: file(A, B, head="# Ours.\n")},
    ),
    "own files follow their pack to its new number": (
        {"1-pack/x.yaml": file(A)},
        {"1-pack/x.yaml": file(A), "1-pack/mine.yaml": file(D)},
        {"1-first/x.yaml": file(B), "2-pack/x.yaml": file(A)},
        {"1-first/x.yaml": file(B), "2-pack/x.yaml": file(A), "2-pack/mine.yaml": file(D)},
    ),
    "the fork's name of a folder stays": (
        {ONE: file(A)},
        {"engine/one.yaml": file(A)},
        {ONE: file(A), TWO: file(B)},
        {"engine/one.yaml": file(A), "engine/two.yaml": file(B)},
    ),
    "the fork's scope of a file holds for new rules, and for those that leave": (
        {ONE: file(A, B)},
        {ONE: file(A, B, head="scope: docs/\n")},
        {ONE: file(A, C), TWO: file(B)},
        {ONE: file(A, C, head="scope: docs/\n"), TWO: file(B + "    scope:\n      - docs/\n")},
    ),
    "a shipped scope does not reach the fork's own rule": (
        {ONE: file(A)},
        {ONE: file(A, D)},
        {ONE: file(A, head="scope: docs/\n")},
        {ONE: file(A, D + "    scope:\n      - '**'\n", head="scope: docs/\n")},
    ),
    "new rules get the fork's indentation": (
        {ONE: file(A)},
        {ONE: re.sub(r"(?m)^  ", "", file(A, head="# Ours.\n"))},
        {ONE: file(NEW_A, B)},
        {ONE: re.sub(r"(?m)^  ", "", file(NEW_A, B, head="# Ours.\n"))},
    ),
    "an override that was there before is no clash": (
        {ONE: file(A)},
        {ONE: file(A), LOCAL: file(rule("mine", "--a"))},
        {ONE: file(NEW_A)},
        {ONE: file(NEW_A), LOCAL: file(rule("mine", "--a"))},
    ),
}


@pytest.mark.parametrize("case", CLEAN)
def test_what_only_one_side_did_is_kept(case):
    base, ours, theirs, expected = CLEAN[case]

    assert merge(base, ours, theirs) == (expected, {})


REVIEWED = "    review: true\n"
PAIR, MINE = rule("pair", "[--b, --c]"), rule("mine", "--b", "--ours")
CONFLICTS = {
    "a both-changed": (
        ({ONE: file(A)}, {ONE: file(A + REVIEWED)}, {ONE: file(NEW_A)}),
        {"ours": {ONE: file(A + REVIEWED)}, "theirs": {ONE: file(NEW_A)}, "both": {ONE: file(NEW_A + REVIEWED)}},
    ),
    "a removed": (
        ({ONE: file(A, B)}, {ONE: file(OUR_A, B)}, {ONE: file(B)}),
        {"ours": {ONE: file(OUR_A, B)}, "theirs": {ONE: file(B)}},
    ),
    "b both-added": (
        ({ONE: file(A)}, {ONE: file(A), LOCAL: file(rule("b", "--z"))}, {ONE: file(A, B)}),
        {
            "ours": {ONE: file(A), LOCAL: file(rule("b", "--z"))},
            "theirs": {ONE: file(A, B), LOCAL: file()},
            "both": {ONE: file(A, B), LOCAL: file(rule("fork-b", "--z"))},
        },
    ),
    "a uncertain": (
        ([{ONE: file(A)}, {ONE: file(NEW_A)}], {ONE: file(A)}, {ONE: file(NEW_A)}),
        {"ours": {ONE: file(A)}, "theirs": {ONE: file(NEW_A)}},
    ),
    "b uncertain": (
        ([{ONE: file(A)}, {ONE: file(A, B)}], {ONE: file(A)}, {ONE: file(A, B)}),
        {"ours": {ONE: file(A)}, "theirs": {ONE: file(A, B)}},
    ),
    "mine+pair clash": (
        ({ONE: file(A)}, {ONE: file(A), LOCAL: file(MINE)}, {ONE: file(A, PAIR)}),
        {
            "ours": {ONE: file(A, rule("pair", "[--c]")), LOCAL: file(MINE)},
            "theirs": {ONE: file(A, PAIR), LOCAL: file(MINE, head="disable: [mine]\n")},
            "both": {ONE: file(A, PAIR), LOCAL: file(MINE)},
        },
    ),
    "mine+b clash": (
        ({ONE: file(A), TWO: file(B, C)}, {ONE: file(A, MINE), TWO: file(B, C)}, {ONE: file(B, A), TWO: file(C)}),
        {"ours": {ONE: file(B, A, MINE), TWO: file(C), LOCAL: file(head="disable: [b]\n")}},
    ),
    "pair+c revived": (
        ({ONE: file(A, PAIR)}, {ONE: file(A)}, {ONE: file(A, rule("pair", "--b"), C)}),
        {"ours": {ONE: file(A, C), LOCAL: file(head="disable: [c]\n")}, "theirs": {ONE: file(A, C)}},
    ),
}


@pytest.mark.parametrize(("case", "side"), [(case, side) for case in CONFLICTS for side in CONFLICTS[case][1]])
def test_a_conflict_is_found_and_each_answer_does_what_it_says(case, side):
    (name, kind), (versions, results) = case.split(), CONFLICTS[case]

    assert merge(*versions, f"{name}={side}") == merge(*versions, side) == (results[side], {name: kind})


def test_a_clash_that_depends_on_an_answer_is_asked_about_after_it():
    versions = {ONE: file(PAIR)}, {ONE: file(PAIR + REVIEWED)}, {ONE: file(rule("pair", "[--b]"), C)}

    asked = {takes: list(merge(*versions, *takes)[1]) for takes in [(), ("pair=both",), ("pair=ours",)]}

    assert asked == {(): ["pair"], ("pair=both",): ["pair"], ("pair=ours",): ["pair", "pair+c"]}


def test_a_rule_that_gives_way_keeps_an_example_of_what_is_left():
    example = "    examples: [{before: x --%s, after: x --new}]\n"

    files, _ = merge({ONE: file(A)}, {ONE: file(A), LOCAL: file(MINE)}, {ONE: file(A, PAIR + example % "b")}, "ours")

    assert files[ONE] == file(A, rule("pair", "[--c]") + example % "c")


def test_both_is_no_answer_where_the_sides_changed_one_value():
    with pytest.raises(SyncbotError, match="Take ours or theirs"):
        merge({ONE: file(A)}, {ONE: file(OUR_A)}, {ONE: file(NEW_A)}, "a=both")


def test_a_whole_flag_clashes_with_its_name_in_a_family():
    family = "  - {id: f, kind: flag-family, reason: Why., from: --old-, to: --new-}\n"
    ours = {ONE: file(family), LOCAL: file(rule("mine", "--old-size"))}

    _, conflicts = merge({ONE: file(family)}, ours, {ONE: file(family, rule("size", "size", "length"))})

    assert conflicts == {"mine+size": "clash"}


@pytest.mark.parametrize(
    "mark, encoding", [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
def test_a_file_stays_in_the_form_in_which_it_was_saved(mark, encoding):
    def saved(text):
        return mark + text.replace("\n", "\r\n").encode(encoding)

    files, conflicts = merge({ONE: file(A, B)}, {ONE: saved(file(A, B).rstrip())}, {ONE: file(NEW_A, B, C)})

    assert (files[ONE].encode(errors="surrogateescape"), conflicts) == (saved(file(NEW_A, B, C)), {})


@pytest.mark.parametrize(
    "ours",
    [
        file(A.replace("Why.", "&why Why."), B.replace("Why.", "*why")),
        file(A.replace("- id", "- &a\n    id"), "  - {<<: *a, id: b, from: --b}\n"),
        "version: 1\nrules: [{id: a, kind: flag, reason: Why., from: --a, to: --new},\n"
        "  {id: b, kind: flag, reason: Why., from: --b, to: --new}]\n",
        '{"version": 1, "rules": [{"id": "a", "kind": "flag", "reason": "Why.", "from": "--a", "to": "--new"},\n'
        '{"id": "b", "kind": "flag", "reason": "Why.", "from": "--b", "to": "--new"}]}',
        "---\n" + file(A, B).removeprefix("version: 1\n") + "version: 1\n...\n",
    ],
)
def test_other_ways_to_write_the_same_rules_give_the_same_result(ours):
    theirs = {ONE: file(NEW_A.replace("Why.", "Because."), C), TWO: file(B)}

    files, conflicts = merge({ONE: file(A, B)}, {ONE: ours}, theirs)

    assert (_loaded(files), conflicts) == (_loaded(theirs), {})


def _loaded(files):
    return RuleSet({name: text.encode() for name, text in files.items()}).rules


@st.composite
def packs(draw):
    chosen = draw(st.lists(st.sampled_from("abcde"), unique=True))
    homes = {name: draw(st.sampled_from([ONE, TWO, "2-more/x.yaml"])) for name in chosen}
    texts = {name: rule(name, to=draw(st.sampled_from(["--x", "--y"]))) for name in chosen}
    return {home: file(*(texts[name] for name in chosen if homes[name] == home)) for home in homes.values()}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(packs(), packs())
def test_where_one_side_did_nothing_the_result_is_the_other(base, other):
    assert merge(base, base, other) == (other, {})
    assert merge(base, other, base) == (other, {})


@settings(max_examples=60, deadline=None, derandomize=True)
@given(packs(), packs(), packs())
def test_no_rule_that_the_fork_wrote_is_lost_without_a_conflict(base, ours, theirs):
    files, _ = merge(base, ours, theirs)

    assert [each for each in _loaded(ours) if each not in _loaded(base) and each not in _loaded(files)] == []
