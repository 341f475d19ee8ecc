"""What the fork could do and the runtime may not is listed before anything changes, and recorded."""

import yaml

from syncbot.merge import checkout
from tests.hand_port import ENGINE, OURS, PORTED_ENGINE, adopted, hand_port, notices

PATCH = "--- a/vllm/core.py\n+++ b/vllm/core.py\n@@ -1 +1 @@\n-a\n+b\n"


def gaps(report):
    return {gap["id"]: " ".join(gap["evidence"]) for gap in report["gaps"]}


def test_options_routes_and_patches_become_gaps_in_the_ledger(tmp_path):
    options = "def add_engine_options(parser):\n    {}\n"
    base = {
        "acme/flags.py": "from sglang.srt.server_args import ServerArgs\n\n\n" + options.format("ServerArgs(parser)")
    }
    ours = {
        "zenith/flags.py": options.format(
            'parser.add_argument("--packed"), parser.add_argument("--vllm-max-model-len")'
        ),
        "zenith/engine.py": PORTED_ENGINE.replace("/reset_prefix_cache", "/v1/unload_lora_adapter"),
        "patches/faster.patch": PATCH,
    }
    _, fork = hand_port(tmp_path, base, ours)
    config = fork.read(".syncbot/config.yaml")
    fork.commit(
        {".syncbot/config.yaml": config.replace("engine:\n", "engine:\n  release: 0.23.0\n  patches: [patches/*]\n")}
    )

    report = adopted(fork)

    assert gaps(report) == {
        "port-patch-faster": (
            "The runtime installs the engine without patches/faster.patch, which changes `vllm/core.py`."
        ),
        "port-option-packed": "`add_engine_options` in zenith/flags.py defined it.",
        "port-option-request-priority": "It is still taken, but only `_native_body` in zenith/rollout.py read it.",
        "port-route-v1-unload-lora-adapter": "`Engine.flush` in zenith/engine.py called it, and the runtime does not.",
    }
    ledger = {gap["id"] for gap in yaml.safe_load(fork.read(".syncbot/ledgers/gaps.yaml"))["gaps"]}
    assert ledger >= {*gaps(report), "scheduler-watchdog", "weight-checker"}
    assert fork.read("patches/faster.patch") == PATCH
    assert (
        notices(report, "from release 0.23.0")
        and "`engine.patches`" in notices(report, "settings")[".syncbot/config.yaml"]
    )
    assert fork.syncbot("ledger", "check").status == 0


def test_a_ported_function_that_meets_a_gap_of_the_runtime_is_a_gap(tmp_path):
    inside = "    def flush(self):\n        from sglang.srt.layers.fp8 import cast\n\n        cast()\n"
    _, fork = hand_port(tmp_path, {"acme/engine.py": ENGINE.replace("    def flush(self):\n", inside)})

    assert "`Engine.flush` in zenith/engine.py" in gaps(adopted(fork))["port-of-engine-kernels"]


def test_an_option_that_the_forks_own_code_reads_is_no_gap(tmp_path):
    own = OURS["zenith/own.py"] + "\n\ndef first(args):\n    return args.request_priority\n"
    _, fork = hand_port(tmp_path, ours={"zenith/own.py": own})

    assert gaps(adopted(fork)) == {}


def test_the_gaps_are_printed_first_even_if_the_checkout_then_fails(tmp_path, monkeypatch):
    _, fork = hand_port(tmp_path)
    before, check_out = fork.state(), checkout.check_out

    def fail_at_the_end(*arguments, **keywords):
        check_out(*arguments, **keywords)
        raise OSError("No space left on device")

    monkeypatch.setattr(checkout, "check_out", fail_at_the_end)
    run = fork.syncbot("runtime", "adopt")

    assert run.status == 2 and "No space left" in run.err
    assert run.out.startswith("Gaps: ") and "--request-priority" in run.out.splitlines()[1]
    assert fork.state() == before


def test_patches_of_one_name_are_two_gaps(tmp_path):
    _, fork = hand_port(tmp_path, ours={"old/a.patch": PATCH, "new/a.patch": PATCH})
    listed = [{"path": f"{folder}/a.patch", "reason": "Faster."} for folder in ("old", "new")]
    fork.commit({".syncbot/ledgers/patches.yaml": yaml.safe_dump({"version": 1, "patches": listed})})

    assert gaps(adopted(fork)).keys() >= {"port-patch-old-a-patch", "port-patch-new-a-patch"}
