"""`rules update` in a fork of a made-up profile, whose next release each test writes."""

import shutil

import pytest

from syncbot.adoption.update import staging
from syncbot.fork import Fork
from syncbot.fork.pack_record import update_is_available
from syncbot.rules.packs import archive_edition
from tests.repos import Repo, adopt

PACK, PROFILE, SHIPPED_GAPS = "rules/motor/flags.yaml", "rules/profiles/motor.yaml", "ledgers/motor/gaps.yaml"
FLAGS, GAPS, CONFIG = ".syncbot/rules/1-motor/flags.yaml", ".syncbot/ledgers/gaps.yaml", ".syncbot/config.yaml"
RECORD = ".syncbot/packs.json"
DROP = """
  - id: depth
    kind: flag
    reason: The fork has no depth.
    from: --depth
    drop: true
    gap: G2
    examples:
      - {file: run.sh, before: serve --depth 1, after: serve}
"""


@pytest.fixture
def fork(release, tmp_path):
    upstream = {"run.sh": "set -e\nserve --size 4\n\nserve --depth 2\n", "notes.md": "Notes\n"}
    ours = upstream | {"run.sh": upstream["run.sh"].replace("size", "length")}
    _, fork = adopt(tmp_path, upstream, ours, "--profile", "motor")
    return fork


def update(fork, *options):
    return fork.syncbot("rules", "update", *options, "--format", "json")


def edit(fork, path, old, new):
    assert old in fork.read(path)
    fork.commit({path: fork.read(path).replace(old, new)})


def test_a_new_fork_is_up_to_date(fork):
    before = fork.state()

    assert (update(fork).json["state"], fork.state()) == ("up-to-date", before)
    assert not update_is_available(Fork(fork.root))


def test_a_fork_without_a_profile_has_nothing_to_update(tmp_path):
    _, fork = adopt(tmp_path, {"a": "a\n"}, {"a": "b\n"}, "--rename", "a=b")

    assert "uses none of the shipped packs" in fork.syncbot("rules", "update").out
    assert not update_is_available(Fork(fork.root))


def test_the_preview_names_each_line_and_its_rule_and_changes_nothing(release, fork):
    release.edit(PACK, "--length", "--width")
    release.append(PACK, "  - {id: notes, kind: exclude, reason: Theirs., scope: /notes.md}\n")
    before = fork.state()

    run, text = update(fork, "--dry-run"), fork.syncbot("rules", "update", "--dry-run", "--verbose").out

    assert (run.json["state"], fork.state()) == ("dry-run", before)
    assert [(it["id"], it["change"], it["detail"]) for it in run.json["rules"]] == [
        ("size", "changed", "to, examples"),
        ("notes", "added", ""),
    ]
    assert [(it["path"], it["rules"], it["placement"]) for it in run.json["mirror"]] == [
        ("notes.md", ["notes"], "notes.md -> excluded"),
        ("run.sh", ["size"], None),
    ]
    assert "  run.sh:2 (size)\n    - serve --length 4\n    + serve --width 4\n" in text
    assert (run.status, [it["rule"] for it in run.json["problems"]]) == (1, ["notes"])
    assert update_is_available(Fork(fork.root))


def test_it_stages_once_and_the_next_merge_applies_it_with_nothing_new_upstream(release, fork):
    Repo(fork.root.with_name("upstream")).commit({"notes.md": "News\n"})
    assert fork.syncbot("merge", "--commit").status == 0
    release.edit(PACK, "--length", "--width")
    head = fork.head

    assert "syncbot merge" in fork.syncbot("rules", "update").out
    staged = fork.state()
    assert (fork.head, fork.git("status", "--porcelain")) == (head, f"M  {RECORD}\nM  {FLAGS}")
    assert (update(fork).json["state"], fork.state()) == ("up-to-date", staged)
    fork.commit()
    assert fork.syncbot("merge", "--commit").status == 0
    assert "serve --width 4" in fork.read("run.sh")


def test_a_new_pack_comes_with_its_gap_and_config_beside_the_forks_own(release, fork):
    edit(fork, GAPS, "Flying\n", "Flying  # soon\n    status: closed\n")
    edit(fork, CONFIG, "- /a/", "- /a/\n    - /ours/  # big")
    release.write({"rules/base/more.yaml": f"version: 1\nrules:{DROP}"})
    release.write({"ledgers/base/gaps.yaml": "version: 1\ngaps:\n  - {id: G2, capability: Depth, as_of: 2999-01}\n"})
    release.edit(PROFILE, "[motor]", "[base, motor]")
    release.edit(PROFILE, "[/a/]", "[/b/, /a/]")
    release.edit(SHIPPED_GAPS, "Flying", "Gliding")

    assert update(fork).status == 0

    after = Fork(fork.root)
    assert list(after.rules.files) == ["1-base/more.yaml", "2-motor/flags.yaml", "local.yaml"]
    assert after.config.audit.skip_paths == ["/b/", "/a/", "/ours/"] and "# big" in fork.read(CONFIG)
    assert "Gliding  # soon\n    status: closed\n  - id: G2" in fork.read(GAPS)
    assert fork.syncbot("ledger", "check").status == 0


def test_a_gap_that_the_fork_names_stays_when_it_is_no_longer_shipped(release, fork):
    fork.commit({".syncbot/ledgers/patches.yaml": "version: 1\npatches: [{path: a, reason: Lift., gaps: [G1]}]\n"})
    release.edit(SHIPPED_GAPS, "G1\n    capability: Flying", "G3\n    capability: Diving")

    update(fork)

    assert "Flying" in fork.read(GAPS) and "Diving" in fork.read(GAPS)


def test_a_sign_off_follows_a_renamed_rule(release, fork):
    fork.commit({".syncbot/ledgers/sign-offs.yaml": "version: 1\nexclusions: [{rule: size, reason: Fine.}]\n"})
    release.edit(PACK, "id: size", "id: length")

    update(fork)

    assert "{rule: length, reason: Fine.}" in fork.read(".syncbot/ledgers/sign-offs.yaml")


def test_nothing_changes_until_each_conflict_is_answered(release, fork):
    edit(fork, FLAGS, "--length", "--ours")
    edit(fork, GAPS, "Flying", "Soaring")
    release.edit(PACK, "--length", "--width")
    release.edit(SHIPPED_GAPS, "Flying", "Gliding")
    before = fork.state()

    shown, half = fork.syncbot("rules", "update"), update(fork, "--take", "size=theirs")

    assert (shown.status, half.status, half.json["state"], fork.state()) == (1, 1, "conflicts", before)
    assert all(text in shown.out for text in ("+  to: --ours", "+  to: --width", "--take gaps:gaps.G1.capability=ours"))
    assert update(fork, "--take", "size=theirs", "--take", "ours").json["state"] == "staged"
    assert "--width" in fork.read(FLAGS) and "Soaring" in fork.read(GAPS)
    assert update(fork).json["state"] == "up-to-date"


@pytest.mark.parametrize(("take", "words"), [("mine", "names no side"), ("siz=ours", "did you mean `size`")])
def test_a_wrong_answer_is_refused(release, fork, take, words):
    edit(fork, FLAGS, "--length", "--ours")
    release.edit(PACK, "--length", "--width")

    run = update(fork, "--take", take)

    assert run.status == 2 and words in run.err


def test_an_own_rule_whose_example_breaks_is_reported(release, fork):
    example = "{file: a.sh, before: a --depth 1, after: a --deep 1}"
    own = f"{{id: deep, kind: text, reason: Ours., pattern: depth, to: deep, examples: [{example}]}}"
    fork.commit({".syncbot/rules/local.yaml": f"version: 1\nrules: [{own}]\n"})
    release.append(PACK, DROP)

    run = update(fork)

    assert (run.status, {each["rule"] for each in run.json["problems"]}) == (1, {"deep"})


def refused(fork, words):
    before, run = fork.state(), update(fork)
    return (run.status, fork.state()) == (2, before) and words in run.err


def test_rules_that_would_not_load_change_nothing(release, fork):
    release.edit(PACK, "from: --size", "from: size")

    assert refused(fork, "no flag-family rule")


def test_it_is_refused_during_a_merge(release, fork):
    Repo(fork.root.with_name("upstream")).commit({"notes.md": "News\n"})
    fork.syncbot("merge")
    release.edit(PACK, "--length", "--width")

    assert refused(fork, "in progress")


def test_it_does_not_mix_with_uncommitted_rules_and_leaves_other_work_alone(release, fork):
    release.edit(PACK, "--length", "--width")
    fork.write({FLAGS: fork.read(FLAGS) + "# Mine\n", "notes.md": "Draft\n"})

    assert refused(fork, "uncommitted changes")
    fork.git("restore", FLAGS)
    assert update(fork).status == 0 and " M notes.md" in fork.git("status", "--porcelain")


def test_a_failed_write_is_undone(release, fork, monkeypatch):
    release.edit(PACK, "--length", "--width")
    before, write = fork.state(), staging.write_atomically

    def fail_at_the_record(path, data):
        if path.name == "packs.json":
            raise OSError(28, "No space left on device")
        write(path, data)

    monkeypatch.setattr(staging, "write_atomically", fail_at_the_record)

    with pytest.raises(OSError):
        staging.update_rules(Fork(fork.root))
    assert fork.state() == before


@pytest.mark.parametrize("is_a_release", [True, False])
def test_an_older_syncbot_does_not_take_the_fork_back(release, fork, tmp_path, is_a_release):
    shutil.copytree(release.root, tmp_path / "older", symlinks=True)
    if is_a_release:
        archive_edition(tmp_path / "older")
    release.edit(PACK, "--length", "--width")
    update(fork)
    fork.commit()
    shutil.rmtree(release.root)
    (tmp_path / "older").rename(release.root)

    assert refused(fork, "newer rules") and not update_is_available(Fork(fork.root))


def test_a_checkout_with_windows_line_endings_gets_a_plain_change(release, fork):
    fork.git("config", "core.autocrlf", "true")
    shutil.rmtree(fork.root / ".syncbot")
    fork.git("restore", ".syncbot")
    release.edit(PACK, "--length", "--width")

    assert update(fork).json["conflicts"] == []
    assert fork.git("show", f":{FLAGS}") + "\n" == (release.root / PACK).read_text()
    assert "to: --width\r\n" in fork.read(FLAGS)


def test_files_that_fit_no_single_release_make_a_difference_a_question(release, fork):
    archive_edition(release.root)
    release.edit(PACK, "--length", "--width")
    archive_edition(release.root)
    release.append(PACK, DROP)
    fork.write({RECORD: None, FLAGS: fork.read(FLAGS).replace("--length", "--ours")})
    fork.git("checkout", "--orphan", "squashed")
    fork.commit()

    run = update(fork)

    assert (run.json["base"], [each["id"] for each in run.json["conflicts"]]) == ("uncertain", ["size"])


@pytest.mark.parametrize(
    ("history", "base", "conflicts"), [("whole", "history", []), ("squashed", "uncertain", ["depth"])]
)
def test_without_a_record_the_first_commit_tells_a_missing_rule_from_a_deleted_one(
    release, fork, history, base, conflicts
):
    archive_edition(release.root)
    release.append(PACK, DROP)
    archive_edition(release.root)
    if history == "squashed":
        fork.git("checkout", "--orphan", "squashed")
    fork.commit({RECORD: None, FLAGS: fork.read(FLAGS).replace("calls it", "says")})

    report = update(fork).json

    assert (report["base"], [each["id"] for each in report["conflicts"]]) == (base, conflicts)
    assert "says" in fork.read(FLAGS) and ("--depth" in fork.read(FLAGS)) == (not conflicts)


def test_the_move_onto_the_runtime_waits_for_the_update(release, tmp_path):
    release.append(PROFILE, "  engine: {name: motor}\n")
    _, fork = adopt(tmp_path, {"a": ""}, {"a": ""}, "--profile", "motor")
    release.edit(PACK, "--length", "--width")

    run = fork.syncbot("runtime", "adopt")

    assert run.status == 2 and "syncbot rules update" in run.err
