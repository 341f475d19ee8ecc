"""Which edits `runtime adopt` takes for the port, and that every other one stays."""

import pytest

from tests.hand_port import (
    ENGINE,
    OURS,
    PORTED_ENGINE,
    PORTED_ROLLOUT,
    ROLLOUT,
    adopted,
    hand_port,
    notices,
    undone,
)

WATCH = "rules:\n  - {id: ported, kind: watch, reason: Rewritten., scope: [/acme/engine.py, /acme/loss.py]}\n"
ASK = 'import requests\n\n\ndef ask(engine_url):\n    return requests.get(f"{engine_url}/flush_cache")\n'
PORTED_ASK = ASK.replace("get(", "post(").replace("flush_cache", "reset_prefix_cache")
BOUND_ASK = ASK.replace("requests.get", "requests_client.get").replace(
    "requests\n", "requests\nfrom rollout_runtime.compat import requests_client\n", 1
)


def test_the_port_returns_and_the_forks_own_edits_of_the_same_file_stay(tmp_path):
    _, fork = hand_port(tmp_path)

    report = adopted(fork)

    assert fork.read("zenith/rollout.py") == (
        ROLLOUT.replace("import json\n", "import json\nfrom math import log, prod\n")
        .replace("import requests\n", "import requests\nfrom rollout_runtime.compat import requests_client\n")
        .replace("requests.post", "requests_client.post")
        .replace("RETRIES = 1", "RETRIES = 5")
        .replace("len(json.loads(text))", "log(len(json.loads(text)))")
        + "\n\ndef bonus():\n    return 2\n"
    )
    assert undone(report, "zenith/rollout.py") == ["_native_body", "generate", "logprobs"]
    engine = fork.read("zenith/engine.py")
    assert "our own engine" in engine and "/release_memory_occupation" in engine
    assert "SLEEP_LEVEL" not in engine and "vllm" not in engine
    assert {file["path"]: file["status"] for file in report["files"]} == {
        "zenith/engine.py": "mixed",
        "zenith/rollout.py": "mixed",
    }
    untouched = ("zenith/loss.py", "zenith/own.py", "zenith/options.py", "run.sh", "README.md")
    assert fork.git("diff", "--cached", "--name-only", "--", *untouched) == ""


@pytest.mark.parametrize("rules", [None, WATCH])
def test_every_line_that_goes_is_in_the_report(tmp_path, rules):
    _, fork = hand_port(tmp_path, rules=rules)

    report = adopted(fork)

    for file in report["files"]:
        lost = set(OURS[file["path"]].splitlines()) - set(fork.read(file["path"]).splitlines())
        listed = {line[2:] for edit in file["undone"] for line in edit["lines"] if line[0] == "+"}
        assert lost and lost <= listed
    assert fork.git("diff", "--cached", "--name-only", "--diff-filter=D", "--no-renames", ":!.syncbot") == ""


def test_a_watched_file_returns_whole_only_if_some_of_it_is_the_port(tmp_path):
    ours = {"zenith/engine.py": PORTED_ENGINE + "\n\ndef uptime():\n    return 1\n"}
    _, fork = hand_port(tmp_path, ours=ours, rules=WATCH)

    report = adopted(fork)

    assert "Engine.describe" in undone(report, "zenith/engine.py")
    assert fork.read("zenith/engine.py").endswith('return "an engine"\n\n\ndef uptime():\n    return 1\n')
    assert fork.read("zenith/loss.py") == OURS["zenith/loss.py"]


def test_an_own_edit_of_a_request_stays_and_is_bound_to_the_runtime(tmp_path):
    _, fork = hand_port(tmp_path, {"acme/ask.py": ASK}, {"zenith/ask.py": ASK.replace('cache")', 'cache", timeout=9)')})

    report = adopted(fork)

    assert fork.read("zenith/ask.py") == BOUND_ASK.replace('cache")', 'cache", timeout=9)')
    assert undone(report, "zenith/ask.py") == []


def test_a_request_is_not_taken_back_by_half(tmp_path):
    rest = 'import requests\n\n\ndef rest(engine_url):\n    url = f"{engine_url}/{}"\n    requests.post(url, json={})\n'
    ours = rest.replace("/{}", "/pause").replace("json={}", 'json={"mode": "keep"}')
    _, fork = hand_port(tmp_path, {"acme/rest.py": rest.replace("/{}", "/pause_generation")}, {"zenith/rest.py": ours})

    report = adopted(fork)

    assert undone(report, "zenith/rest.py") == ["rest"] and "mode" not in fork.read("zenith/rest.py")


def test_a_request_to_another_server_is_the_forks_own_work(tmp_path):
    reward = "def reward(judge_url):\n    return 1\n"
    ours = "import requests\n\n\n" + reward.replace("1", 'requests.post(f"{judge_url}/v1/chat/completions")')
    _, fork = hand_port(tmp_path, {"acme/reward.py": reward}, {"zenith/reward.py": ours})

    adopted(fork)

    assert fork.read("zenith/reward.py") == ours


def test_a_port_of_what_the_runtime_refuses_stays(tmp_path):
    base = "from sglang.srt.layers.fp8 import cast\n\n\ndef shrink(x):\n    return cast(x)\n"
    ours = "from vllm import envs\n\n\ndef shrink(x):\n    return envs, x\n"
    _, fork = hand_port(tmp_path, {"acme/shrink.py": base}, {"zenith/shrink.py": ours})

    report = adopted(fork)

    assert fork.read("zenith/shrink.py") == ours
    assert notices(report, "uses the engine itself") == {"zenith/shrink.py": "`vllm.envs`"}


def test_callers_in_other_files_follow_what_they_depend_on(tmp_path):
    train = "def train(engine):\n    ray.get(engine.flush.remote())\n\n\ndef stop(engine):\n    engine.rest_a_while()\n"
    rest = '\n    def rest_a_while(self{}):\n        requests.post(f"{{self.engine_url}}/{}")\n'
    begin = '\n    def begin_update(self):\n        requests.post(f"{self.engine_url}/pause")\n'
    ported_train = train.replace("    ray.get", "    engine.begin_update.remote()\n    ray.get")
    base = {"acme/train.py": f"import ray\n\n\n{train}", "acme/engine.py": ENGINE + rest.format("", "pause_generation")}
    ours = {
        "zenith/train.py": "import ray\n\n\n" + ported_train.replace("while()", "while(level=2)"),
        "zenith/engine.py": PORTED_ENGINE + rest.format(", level", "sleep") + begin,
    }
    _, fork = hand_port(tmp_path, base, ours)

    report = adopted(fork)

    assert fork.read("zenith/train.py") == base["acme/train.py"]
    assert "begin_update" not in fork.read("zenith/engine.py")
    assert "The fork's `Engine.begin_update`" in [gap["capability"] for gap in report["gaps"]]


def test_what_returning_code_needs_comes_back_too(tmp_path):
    rollout = ROLLOUT.replace("import requests\n", "import requests\nfrom acme.wire.pack import pack\n")
    rollout = rollout.replace('tokens, "return', '_flat(pack(tokens)), "return') + "\n\ndef _flat(x):\n    return x\n"
    base = {
        "acme/rollout.py": rollout,
        "acme/wire/__init__.py": "",
        "acme/wire/pack.py": "from sglang.srt.utils import MultiprocessingSerializer as pack\n",
        "acme/wire/unused.py": "",
        "acme/ask.py": ASK,
    }
    rules = "rules:\n  - {id: wire, kind: exclude, reason: Not ours., scope: /acme/wire/}\n"
    upstream, fork = hand_port(tmp_path, base, rules=rules)

    report = adopted(fork)

    added = [file["path"] for file in report["files"] if file["status"] == "added"]
    assert added == ["zenith/wire/__init__.py", "zenith/wire/pack.py"]
    assert "def _flat" in fork.read("zenith/rollout.py") and "import pack" in fork.read("zenith/rollout.py")
    assert [*notices(report, "still lacks it")] == ["zenith/ask.py"]
    fork.commit()
    upstream.commit({"acme/wire/__init__.py": "SIZE = 1\n", "acme/wire/unused.py": "SIZE = 2\n"})
    assert fork.syncbot("merge", "--commit").status == 0
    assert fork.read("zenith/wire/__init__.py") == "SIZE = 1\n"
    assert not (fork.root / "zenith/wire/unused.py").exists()


def test_a_helper_of_the_port_stays_for_the_forks_own_file_that_imports_it(tmp_path):
    own = "from zenith.rollout import _native_body, logprobs\n\nUSED = _native_body, logprobs\n"
    _, fork = hand_port(tmp_path, ours={"examples/agent.py": own})

    report = adopted(fork)

    assert "def _native_body" in fork.read("zenith/rollout.py")
    assert notices(report, "code that used it returns") == {"zenith/rollout.py": "`_native_body`, used by `generate`"}
    assert notices(report, "behave as upstream's") == {"examples/agent.py": "`logprobs`"}


def test_the_forks_own_files_that_name_what_goes_stay_and_are_named(tmp_path):
    ours = {
        "tests/test_body.py": "from zenith.rollout import _native_body\n",
        "tests/test_level.py": 'def test_it(patch):\n    patch("zenith.engine.SLEEP_LEVEL")\n',
        "notes.md": "See _native_body.\n",
    }
    _, fork = hand_port(tmp_path, ours=ours)

    report = adopted(fork, status=1)

    assert {each["path"]: (each["names"], each["is_prose"]) for each in report["dependents"]} == {
        "notes.md": (["_native_body"], True),
        "tests/test_body.py": (["_native_body"], False),
        "tests/test_level.py": (["SLEEP_LEVEL"], False),
    }
    assert ("missing-name", "tests/test_body.py") in [(each["check"], each["path"]) for each in report["findings"]]
    assert {path: fork.read(path) for path in ours} == ours


def test_a_module_of_the_port_that_nothing_imports_any_more_stays_and_is_named(tmp_path):
    ours = {
        "zenith/native.py": "def reset(url):\n    return url\n",
        "zenith/ask.py": "from zenith.native import reset\n\n\ndef ask(engine_url):\n    return reset(engine_url)\n",
    }
    _, fork = hand_port(tmp_path, {"acme/ask.py": ASK}, ours)

    report = adopted(fork)

    assert "zenith.native" not in fork.read("zenith/ask.py")
    assert fork.read("zenith/native.py") == ours["zenith/native.py"]
    assert [*notices(report, "nothing imports it")] == ["zenith/native.py"]


def test_an_import_that_returns_leaves_what_the_forks_own_code_needs(tmp_path):
    base = "from sglang.srt.utils import kill_process_tree\n\n\ndef end(pid):\n    kill_process_tree(pid)\n"
    ours = base.replace("sglang.srt.utils import", "zenith.tools import nap,") + "\n\ndef wait():\n    nap()\n"
    tools = "def nap():\n    pass\n\n\ndef kill_process_tree(pid):\n    pass\n"
    _, fork = hand_port(tmp_path, {"acme/end.py": base}, {"zenith/end.py": ours, "zenith/tools.py": tools})

    adopted(fork)

    assert fork.read("zenith/end.py").splitlines()[:2] == [
        "from rollout_runtime.process import kill_process_tree",
        "from zenith.tools import nap",
    ]


@pytest.mark.parametrize(
    ("start", "end"),
    [("from __future__ import annotations\n", "\n"), ("\ufeff# Ours, é.\n", "\n"), ('"""Ours."""\n', "\r\n")],
)
def test_the_top_of_a_file_and_its_line_ends_stay(tmp_path, start, end):
    ours = (start + PORTED_ASK + "\n\nLIMIT = 1; SIZE = 2").replace("\n", end)
    _, fork = hand_port(tmp_path, {"acme/ask.py": ASK}, {"zenith/ask.py": ours})

    adopted(fork)

    assert fork.read("zenith/ask.py") == (start + BOUND_ASK + "\n\nLIMIT = 1; SIZE = 2").replace("\n", end)


def test_a_name_that_the_fork_swapped_in_a_notice_stays_swapped(tmp_path):
    notice = "# Copyright 2025 the acme authors\nX = 1\n"
    _, fork = hand_port(tmp_path, {"acme/x.py": notice}, {"zenith/x.py": notice.replace("acme", "zenith")})

    adopted(fork)

    assert fork.read("zenith/x.py") == notice.replace("acme", "zenith")


def test_a_file_that_does_not_parse_stays_and_is_named(tmp_path):
    _, fork = hand_port(tmp_path, ours={"zenith/engine.py": PORTED_ENGINE + "def broken(:\n"})

    report = adopted(fork)

    assert "/reset_prefix_cache" in fork.read("zenith/engine.py")
    assert [*notices(report, "does not parse")] == ["zenith/engine.py"]


def test_keep_and_restore_overrule_it(tmp_path):
    _, fork = hand_port(tmp_path)

    report = adopted(fork, "--keep", "zenith/rollout.py", "--restore", "engine.py", "--restore", "*.sh")

    assert fork.read("zenith/rollout.py") == PORTED_ROLLOUT
    assert "our own engine" not in fork.read("zenith/engine.py")
    assert fork.files()["run.sh"].content.endswith("--vllm-gpu-memory-utilization 0.5\n")
    assert {file["path"]: file["status"] for file in report["files"]} == {
        "run.sh": "returned",
        "zenith/engine.py": "returned",
    }
    assert report["files"][0]["undone"][0]["lines"][-1] == "+ train --vllm-gpu-memory-utilization 0.9"


def test_a_pattern_restores_no_file_that_a_rule_keeps_out(tmp_path):
    rules = "rules:\n  - {id: words, kind: own, reason: Ours., scope: /README.md}\n"
    upstream, fork = hand_port(tmp_path, {"guide.md": "Old.\n"}, {"guide.md": "Ours.\n"}, rules=rules)

    assert undone(adopted(fork, "--dry-run", "--restore", "*.md"), "README.md") == []
    assert undone(adopted(fork, "--restore", "README.md"), "README.md") == ["the whole file"]

    fork.commit()
    upstream.commit({"README.md": "More.\n"})
    assert fork.syncbot("merge", "--commit").status == 0 and fork.read("README.md") == "More.\n"


def test_a_list_of_upstreams_engine_settings_is_the_port_but_one_such_word_is_not(tmp_path):
    base = 'SKIPPED = ["model_path", "tp_size"]\nSHOWN = ["log_level"]\n'
    _, fork = hand_port(tmp_path, {"acme/x.py": base}, {"zenith/x.py": 'SKIPPED = ["model"]\nSHOWN = []\n'})

    adopted(fork)

    assert fork.read("zenith/x.py") == base.replace('"log_level"', "")
