"""What each event of a pull request starts and cancels, by GitHub's rules for conditions and concurrency groups."""

import pytest
import yaml

from syncbot.ci.reading.expressions import filled
from tests.ci.actions import entries, holds
from tests.ported_fork import ci_list, ledger, ported, result


class PullRequest:
    """No job ever ends by itself. A group has one holder, which a newcomer cancels or else waits for."""

    def __init__(self, workflow):
        self.workflow, self.labels, self.runs, self.running = workflow, [], 0, []

    def event(self, action, label=None, number=5):
        """Returns the suites of the jobs that start, and of those that are cancelled."""
        self.runs += 1
        self.labels += [label] if label and label not in self.labels else []
        pull = {"number": number, "labels": [{"name": each} for each in self.labels]}
        event = {"action": action, "pull_request": pull} | ({"label": {"name": label}} if label else {})
        github = {"event_name": "pull_request", "event": event, "run_id": 100 + self.runs, "workflow_ref": "tests.yml"}
        contexts, before, started = {"github": github, "inputs": {}}, list(self.running), []
        whole = self._enter(self.workflow, contexts)
        for name, job in self.workflow["jobs"].items():
            if "strategy" in job and holds(job["if"], contexts):
                groups = [self._enter(job, entry) for entry in entries(job, contexts)]
                started += [(name, whole, group) for group in groups if group != "waits"]
        cancelled = [each[0] for each in before if each not in self.running]
        self.running += started
        assert len({each[2] for each in started if each[2]}) == sum(1 for each in started if each[2])
        return [each[0] for each in started], cancelled

    def _enter(self, holder, contexts):
        settings = filled(holder.get("concurrency"), contexts)
        if settings is None:
            return None
        assert "${{" not in settings["group"]
        if settings["cancel-in-progress"] in (True, "true"):
            self.running = [each for each in self.running if settings["group"] not in each]
        return "waits" if any(settings["group"] in each for each in self.running) else settings["group"]


@pytest.fixture
def pull(tmp_path):
    first, second = ({"test_file": f"test_{name}.py", "num_gpus": 1} for name in "ab")
    suites = ci_list(cpu=["test_a.py"], smoke=[first], long=[first, second], other=[second])
    _, fork = ported(tmp_path, {"tests/test_a.py": "", "tests/test_b.py": ""} | suites)
    ledger(fork, "ci", suites=[{"name": "smoke", "gate": "none"}, {"name": "other", "label": "go"}])
    return PullRequest(yaml.safe_load(result(fork, "ci", "matrix", "--for", "github")["pipeline"]))


def test_a_label_starts_its_own_suite_and_cancels_nothing_while_a_push_supersedes(pull):
    assert pull.event("opened") == (["cpu", "smoke"], [])
    assert pull.event("labeled", "run-ci-long") == (["long", "long"], [])
    assert pull.event("labeled", "documentation") == ([], [])
    assert pull.event("labeled", "go") == (["other"], [])
    assert pull.event("labeled", "run-ci-long") == ([], [])

    everything = ["cpu", "smoke", "long", "long", "other"]
    assert pull.event("synchronize") == (everything, everything)
    assert pull.event("labeled", "ready") == ([], [])
    assert pull.event("synchronize", number=6) == (everything, [])


def test_a_pull_request_that_is_opened_with_a_label_runs_the_suite_once(pull):
    pull.labels = ["go"]

    assert pull.event("labeled", "go") == (["other"], [])
    assert pull.event("opened") == (["cpu", "smoke"], [])
