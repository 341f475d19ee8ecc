"""The scheduled sync, run step by step with real git, pip and syncbot against a bare remote."""

import json
import os
import re

import pytest
import yaml

from syncbot.rules.packs import current_edition
from syncbot.rules.profiles import all_profiles
from tests.ci.actions import TOP, Forge, assert_passes_actionlint
from tests.ported_fork import AWKWARD, ci_list, ported, result
from tests.repos import Repo, adopt

TESTS = ".github/workflows/syncbot-tests.yml"


class Schedule(Forge):
    def __init__(self, folder, *options, ours=None, **settings):
        files = {"a.py": "A = 2\n", "tests/test_own.py": ""} | (ours or {})
        self.upstream, fork = adopt(folder, {"a.py": "A = 1\n"}, files)
        config = yaml.safe_load(fork.read(".syncbot/config.yaml"))
        config["upstream"] |= {"source": "../only-on-a-laptop", "url": str(self.upstream.root)}
        (folder / "only-on-a-laptop").symlink_to(self.upstream.root)
        fork.commit({".syncbot/config.yaml": yaml.safe_dump(config | settings)})
        self.path = result(fork, "ci", "schedule")["path"]
        assert fork.syncbot("ci", "matrix", "--for", "github", *options).status == 0
        fork.syncbot("ci", "matrix", "--for", "buildkite", "--image", "zenith:8", "--out", "ci/own.yml")
        self.start = fork.commit()
        super().__init__(folder, fork)

    def sync(self, *expected, **more):
        """`expected` is the results of the jobs that are not skipped."""
        jobs = self.run(self.path, **more)
        ran = [job.result for job in jobs.values() if job.result != "skipped"]
        assert ran == list(expected), "\n".join(job.log for job in jobs.values())
        assert self.git("rev-parse", "main") == self.start
        return jobs


def test_up_to_date_then_clean_then_again_while_that_is_open(tmp_path):
    schedule = Schedule(tmp_path, "--image", "zenith:7")
    assert "up to date" in schedule.sync("success")["sync"].log
    assert (schedule.branches, schedule.pulls) == (["main"], [])

    schedule.upstream.commit({"tests/test_new.py": "B = 1\n"}, "$(touch made) (#1)")
    strangers = {"headRefName": "syncbot/mine", "isCrossRepository": True, "state": "open"}
    schedule.pulls = [strangers]
    schedule.sync("success")

    _, pull = schedule.pulls
    assert (pull["isDraft"], pull["base"], "touch made" in pull["body"]) == (False, "main", True)
    assert schedule.branches == ["main", pull["headRefName"]]
    for path, image in ((TESTS, "'zenith:7'"), ("ci/own.yml", ":-zenith:8")):
        text = schedule.git("show", f"{pull['headRefName']}:{path}")
        assert (image in text, "test_new.py" in text) == (True, True)
    report = schedule.artifacts["sync-report"]
    assert (report["pr.md"], "</html>" in report["review.html"]) == (pull["body"], True)
    assert not list(tmp_path.rglob("made"))

    schedule.upstream.commit({"b.py": ""}, "Add b (#2)")
    assert f"still open on {pull['headRefName']}" in schedule.sync("success", attempt=2)["sync"].log
    assert (schedule.pulls, len(schedule.branches)) == ([strangers, pull], 2)


def test_a_conflict_gives_a_draft_that_a_person_can_finish(tmp_path):
    schedule = Schedule(tmp_path)
    schedule.upstream.commit({"a.py": "A = 3\n"}, "Three (#1)")

    schedule.sync("success")

    [pull] = schedule.pulls
    assert (pull["isDraft"], "Conflicts are left" in pull["body"]) == (True, True)
    assert "review.html" in schedule.artifacts["sync-report"]
    schedule.upstream.git("clone", "--quiet", "--branch", pull["headRefName"], schedule.remote, tmp_path / "laptop")
    laptop = Repo(tmp_path / "laptop")
    assert "<<<<<<<" in laptop.read("a.py")
    laptop.commit({"a.py": "A = 3\n"})
    assert laptop.syncbot("merge", "--continue").status == 0

    schedule.pulls = [pull | {"state": "closed"}]  # and its branch stays
    schedule.sync("success", attempt=2)
    assert (len(schedule.pulls), len(schedule.branches)) == (2, 3)


@pytest.mark.parametrize("module", ["git", "typer", "syncbot.report.pull_request"])
def test_a_crash_fails_the_job_and_nothing_is_pushed_or_opened(tmp_path, module):
    """In turn: while it merges, before it starts, and after the merge was committed."""
    schedule = Schedule(tmp_path)
    schedule.upstream.commit({"b.py": "B = 1\n"}, "Add b (#1)")
    broken = tmp_path / "broken"
    broken.mkdir()
    hook = f"lambda event, details: event == 'import' and details[0] == {module!r} and 1 / 0"
    (broken / "sitecustomize.py").write_text(f"import sys\nsys.addaudithook({hook})\n")

    jobs = schedule.sync("failure", PYTHONPATH=f"{broken}{os.pathsep}{TOP}", TMPDIR=str(tmp_path))

    assert (jobs["sync"].status, schedule.branches, schedule.pulls) == (3, ["main"], [])


def test_an_error_that_the_merge_did_not_bring_gives_a_draft(tmp_path):
    commands = {"commands": [{"name": "tests", "run": ":"}]}
    schedule = Schedule(tmp_path, ours={"old.py": "print(nothing)\n"}, verify=commands)
    schedule.upstream.commit({"b.py": ""}, "Add b (#1)")

    schedule.sync("success")

    [pull] = schedule.pulls
    assert (pull["isDraft"], "| syncbot verify | failed |" in pull["body"]) == (True, True)


@pytest.mark.parametrize(("status", "job", "outcome"), [(0, "success", "passed"), (1, "failure", "failed")])
def test_upstreams_code_runs_only_in_a_job_without_secrets(tmp_path, status, job, outcome):
    schedule = Schedule(
        tmp_path, verify={"commands": [{"name": "tests", "run": "bash new.sh"}], "setup": ["touch set"]}
    )
    script = f'test -f set && echo "${{GH_TOKEN:-none}}" > "$RUNNER_TEMP/ran"\nexit {status}\n'
    schedule.upstream.commit({"new.sh": script}, "Add a script (#1)")

    schedule.sync("success", job, "success", GH_TOKEN="")

    [pull] = schedule.pulls
    assert (pull["isDraft"], f"| syncbot verify | {outcome} |" in pull["body"]) == (bool(status), True)
    assert {path.parts[-3]: path.read_text() for path in tmp_path.rglob("ran")} == {"1-verify-0": "none\n"}
    assert ("verify-logs" in schedule.artifacts) == bool(status)
    workflow = yaml.safe_load(schedule.git("show", f"main:{schedule.path}"))
    verify = workflow["jobs"]["verify"]
    assert verify.get("permissions", workflow["permissions"]) == {"contents": "read"}
    assert verify["steps"][0]["with"]["persist-credentials"] is False
    assert not re.search(r"secrets\.|github\.token", json.dumps([verify, workflow.get("env")]))


def test_a_chosen_suite_that_is_gone_gives_a_draft(tmp_path):
    schedule = Schedule(tmp_path, "--suite", "tests")
    schedule.upstream.commit({"tests/test_new.py": ""} | ci_list(unit=["test_new.py"]), "List the tests (#1)")

    jobs = schedule.sync("success")

    assert (schedule.pulls[0]["isDraft"], "generated with --suite" in jobs["sync"].log) == (True, True)


def test_the_forks_formatter_is_installed_before_the_merge(tmp_path):
    program = tmp_path / "bin/spaced"
    program.parent.mkdir()
    (tmp_path / "spaced").write_text("#!/bin/sh\nsed 's/ = /  =  /'\n")
    formatter = {"scope": "*.py", "run": "spaced", "setup": [f"install {tmp_path / 'spaced'} {program}"]}
    schedule = Schedule(tmp_path, ours={"a.py": "A  =  1\n"}, merge={"formatters": [formatter]})
    schedule.upstream.commit({"a.py": "A = 3\n"}, "Three (#1)")

    log = schedule.sync("success")["sync"].log

    assert "did not run" not in log
    assert schedule.git("show", f"{schedule.pulls[0]['headRefName']}:a.py") == "A  =  3"


def with_formatters(folder, *setups):
    _, fork = ported(folder, {"a.py": ""})
    config = yaml.safe_load(fork.read(".syncbot/config.yaml"))
    config["upstream"]["url"] = "https://localhost/acme"
    config["merge"] = {"formatters": [{"scope": "*.py", "run": "tidy -", **each} for each in setups]}
    fork.commit({".syncbot/config.yaml": yaml.safe_dump(config)})
    return fork


def test_a_formatters_setup_stays_text_and_runs_once(tmp_path):
    command = f"cat <<'END'\n{AWKWARD}\n- run: more # {{{{ 1 }}}}\nEND"
    fork = with_formatters(tmp_path, {"setup": [command]}, {"setup": [command]}, {"setup": []})

    written = result(fork, "ci", "schedule")

    steps = yaml.safe_load(written["pipeline"])["jobs"]["sync"]["steps"]
    assert [step for step in steps if "END" in step.get("run", "")] == [{"run": command.replace("${{", "${{ '${{' }}")}]
    assert written["warnings"] == []
    assert_passes_actionlint(fork.root / written["path"])


def test_a_formatter_that_is_not_installed_is_named_with_what_to_add(tmp_path):
    fork = with_formatters(tmp_path, {}, {"setup": ["pip install other"]})
    fork.write({".syncbot/templates/ci/sync.yml.j2": "# An older copy.\nname: Sync\n"})

    run = fork.syncbot("ci", "schedule")

    for said in "does not install the formatter `tidy -`", "Add `setup: [", "does not use the formatters' `setup`":
        assert said in run.out


def test_each_shipped_profile_installs_its_formatters():
    for profile in all_profiles(current_edition()).values():
        assert all(each.get("setup") for each in profile.config.get("merge", {}).get("formatters", ()))
