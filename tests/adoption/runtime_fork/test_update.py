from syncbot.fork import Fork
from tests.hand_port import adopted, hand_port

ERRORS = "runtime/rollout_runtime/errors.py"
FIRST_LINE = '"""What the runtime raises.'


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def test_a_merge_brings_the_new_runtime_and_keeps_the_forks_edits(upstream, fork, next_release):
    fork.commit({ERRORS: fork.read(ERRORS) + "\n\nclass OurError(RolloutError): ...\n"})
    edit(next_release / ERRORS, FIRST_LINE, '"""Second edition.')
    (next_release / "runtime/rollout_runtime/newer.py").write_text('"""New."""\n')
    (next_release / "runtime/install_cpu.py").unlink()
    upstream.commit({"notes.md": "News\n"})

    run = fork.syncbot("merge", "--commit", "--format", "json")

    assert {file["path"]: (file["status"], *file["causes"]) for file in run.json["files"]} == {
        ".syncbot/runtime.json": ("merged", "runtime"),
        "notes.md": ("added", "upstream"),
        "runtime/install_cpu.py": ("deleted", "runtime"),
        ERRORS: ("merged", "runtime"),
        "runtime/rollout_runtime/newer.py": ("added", "runtime"),
    }
    assert fork.read(ERRORS).startswith('"""Second edition.') and "OurError" in fork.read(ERRORS)
    assert fork.syncbot("merge", "--format", "json").json["state"] == "up-to-date"


def test_an_edit_to_the_same_line_is_a_conflict_and_abort_takes_the_update_back(fork, next_release):
    fork.commit({ERRORS: fork.read(ERRORS).replace(FIRST_LINE, '"""Ours.')})
    edit(next_release / ERRORS, FIRST_LINE, '"""Theirs.')
    before = fork.state()

    assert fork.syncbot("merge", "--without", "comments", "--format", "json").statuses[ERRORS] == "conflict"
    assert fork.syncbot("merge", "--abort").status == 0
    assert fork.state() == before

    fork.syncbot("merge")
    fork.write({ERRORS: (next_release / ERRORS).read_text().replace("Theirs.", "Both.")})
    fork.git("add", ERRORS)
    assert fork.syncbot("merge", "--continue").status == 0
    assert fork.syncbot("merge", "--format", "json").json["state"] == "up-to-date"


def test_new_rules_and_gaps_arrive_with_it_and_the_rules_apply_in_the_next_merge(fork, next_release):
    edit(next_release / "rules/sglang-runtime/imports.yaml", "to: rollout_runtime.process.", "to: psutil_extras.")
    edit(next_release / "runtime/rollout_runtime/gaps.yaml", "id: multimodal", "id: images")

    assert "run `syncbot merge` again" in " ".join(fork.syncbot("merge", "--commit").out.split())
    assert "id: images" in fork.read(".syncbot/ledgers/gaps.yaml")
    assert fork.syncbot("merge", "--commit").status == 0
    assert "from psutil_extras import kill_process_tree" in fork.read("acme/backends/vllm_utils/client.py")


def test_an_older_syncbot_does_not_take_the_runtime_back(upstream, fork, next_release):
    edit(next_release / "runtime/pyproject.toml", '\nversion = "', '\nversion = "0.0.')
    upstream.commit({"notes.md": "News\n"})
    run = fork.syncbot("merge", "--format", "json")
    assert run.statuses == {"notes.md": "added"}
    assert "ships only 0.0." in run.json["notices"][0]["reason"]


def test_a_damaged_record_is_refused(fork):
    fork.commit({".syncbot/runtime.json": "{"})
    run = fork.syncbot("merge")
    assert run.status == 2 and ".syncbot/runtime.json" in run.err


def test_a_hand_port_that_adopted_the_runtime_gets_the_next_one_too(next_release, tmp_path):
    _, port = hand_port(tmp_path / "port")
    adopted(port)
    port.commit()
    gaps = next_release / "runtime/rollout_runtime/gaps.yaml"
    edit(gaps, "  - id: multimodal\n", "  - {id: smell, status: unmapped, summary: No smells.}\n  - id: multimodal\n")
    edit(next_release / "rules/sglang-runtime/http.yaml", "# Binds", "# It binds")

    assert port.syncbot("merge", "--commit").status == 0

    ledger = port.read(".syncbot/ledgers/gaps.yaml")
    assert "id: smell" in ledger and "id: port-option-request-priority" in ledger
    assert port.read(".syncbot/rules/2-sglang-runtime/http.yaml").startswith("# It binds")


def test_a_rule_that_the_fork_deleted_does_not_come_back_in_another_file(fork, next_release):
    ours, theirs = ".syncbot/rules/2-sglang-runtime/imports.yaml", next_release / "rules/sglang-runtime/imports.yaml"
    rest, _, last = fork.read(ours).rpartition("\n  - id: ")
    fork.commit({ours: rest})
    theirs.write_text(rest)
    theirs.with_name("moved.yaml").write_text(f'version: 1\nscope: "*.py"\nrules:\n  - id: {last}')
    edit(next_release / ERRORS, FIRST_LINE, '"""Second edition.')

    assert "syncbot rules update" in " ".join(fork.syncbot("merge", "--commit", "--verbose").out.split())
    assert fork.read(ERRORS).startswith(FIRST_LINE)
    assert fork.syncbot("rules", "update").status == 0
    fork.commit()
    fork.syncbot("merge", "--commit")
    assert fork.read(ERRORS).startswith('"""Second edition.')
    assert Fork(fork.root).rules.get(last.split()[0]) is None


def test_an_older_syncbot_does_not_update_away_the_rules_that_a_merge_brought(fork, next_release):
    path = next_release / "rules/sglang-runtime/imports.yaml"
    older = path.read_text()
    edit(path, "to: rollout_runtime.process.", "to: psutil_extras.")
    fork.syncbot("merge", "--commit")
    path.write_text(older)

    run = fork.syncbot("rules", "update")

    assert run.status == 2 and "newer rules" in run.err
