import pytest
from rollout_runtime import EngineConfig, GapError
from rollout_runtime.arguments import refuse_unknown
from rollout_runtime.compat.server_settings import Placement, engine_config
from rollout_runtime.errors import InvalidRequest


@pytest.fixture(autouse=True)
def on_gpu(monkeypatch):
    monkeypatch.setenv("ROLLOUT_RUNTIME_DEVICE", "gpu")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def test_options_become_vllms_command_line():
    options = {"enforce_eager": False, "cudagraph_capture_sizes": [1, 2], "hf_overrides": {"a": 1}, "seed": 0}
    command = " ".join(EngineConfig("m", options).command(9))
    assert '--no-enforce-eager --cudagraph-capture-sizes 1 2 --hf-overrides {"a": 1} --seed 0' in command
    assert "--host 127.0.0.1 --port 9" in command


def test_an_engine_keeps_to_loopback_and_reports_to_nobody():
    expected = {"VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo", "VLLM_NO_USAGE_STATS": "1"}
    assert EngineConfig("m").environment().items() >= expected.items()


def test_options_that_the_runtime_sets_are_refused():
    with pytest.raises(InvalidRequest, match="port"):
        EngineConfig("m", {"port": 1})


def test_sglangs_tensor_parallel_size_is_shared_among_the_data_parallel_ranks():
    options = engine_config(Placement(tp_size=8, dp_size=4, ep_size=8), {}).options
    assert (options["tensor_parallel_size"], options["data_parallel_size"]) == (2, 4)
    assert options["enable_expert_parallel"]


def test_an_engine_sees_only_its_own_gpus(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6,7")
    assert engine_config(Placement(base_gpu_id=2, tp_size=2), {}).env["CUDA_VISIBLE_DEVICES"] == "6,7"
    with pytest.raises(InvalidRequest, match="only 4"):
        engine_config(Placement(base_gpu_id=3, tp_size=2), {})


def test_a_second_host_runs_headless():
    command = engine_config(Placement(tp_size=16, nnodes=2, node_rank=1, dist_init_addr="[::1]:7"), {}).command(9)
    assert "--nnodes 2 --node-rank 1" in " ".join(command)
    assert "--master-addr ::1 --master-port 7 --headless" in " ".join(command)
    assert "--port" not in command


def test_an_override_under_sglangs_name_beats_the_command_line():
    config = engine_config(Placement(), {"mem_fraction_static": 0.5, "gpu_memory_utilization": 0.8})
    assert config.options["gpu_memory_utilization"] == 0.5


@pytest.mark.parametrize(
    "placement, settings, gap",
    [
        (Placement(), {"encoder_only": True}, "disaggregation"),
        (Placement(tp_size=8, ep_size=4), {}, "server-argument"),
    ],
)
def test_an_argument_without_a_counterpart_names_its_gap(placement, settings, gap):
    with pytest.raises(GapError, match=f"'{gap}'"):
        engine_config(placement, settings)


def test_the_hosts_of_one_engine_share_a_seed_and_two_engines_do_not():
    def seed(node_rank, address):
        placement = Placement(tp_size=16, nnodes=2, node_rank=node_rank, dist_init_addr=address)
        return engine_config(placement, {"random_seed": 7 + node_rank}).options["seed"]

    assert seed(0, "a:1") == seed(1, "a:1") != seed(0, "b:1")


def test_an_engine_matches_the_trainers_nccl_and_not_its_single_queue(monkeypatch):
    monkeypatch.delenv("NCCL_CUMEM_ENABLE", raising=False)
    expected = {"NCCL_CUMEM_ENABLE": "0", "CUDA_DEVICE_MAX_CONNECTIONS": "8"}
    assert engine_config(Placement(), {}).env.items() >= expected.items()


def test_an_untranslated_flag_is_refused():
    with pytest.raises(GapError, match=r"--sglang-page-size.*'server-argument'"):
        refuse_unknown(["--lr", "1", "--sglang-page-size=16"], ())


def test_on_amd_both_variables_name_the_engines_own_gpus(monkeypatch):
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "4,5,6,7")
    env = engine_config(Placement(base_gpu_id=2, tp_size=2), {}).env
    assert env["HIP_VISIBLE_DEVICES"] == env["CUDA_VISIBLE_DEVICES"] == "6,7"


@pytest.mark.parametrize("is_deterministic, backend", [(True, None), (False, "FLASHINFER")])
def test_flashinfer_gives_way_to_batch_invariance(is_deterministic, backend):
    placement = Placement(enable_deterministic_inference=is_deterministic)
    assert engine_config(placement, {"attention_backend": "FLASHINFER"}).options.get("attention_backend") == backend


def test_a_variable_sets_how_long_an_engine_may_take_to_start(monkeypatch):
    monkeypatch.setenv("ROLLOUT_RUNTIME_STARTUP_SECONDS", "3600")
    config = engine_config(Placement(), {})
    assert config.startup_timeout == 3600 < int(config.environment()["VLLM_ENGINE_READY_TIMEOUT_S"])
    monkeypatch.setenv("ROLLOUT_RUNTIME_STARTUP_SECONDS", "1h")
    with pytest.raises(InvalidRequest, match="whole number of seconds"):
        EngineConfig("m")
