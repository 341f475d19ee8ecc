import pytest
from rollout_runtime import GapError
from rollout_runtime.compat.server_settings import Placement, engine_config
from rollout_runtime.disaggregation import MADE_WITH, STAGE_ON_HOST
from rollout_runtime.disaggregation.client import PrefillDecodeClient
from rollout_runtime.disaggregation.leases import Leases
from rollout_runtime.disaggregation.roles import model_alias
from rollout_runtime.errors import BadReply, EngineUnavailable, InvalidRequest
from rollout_runtime.network import free_port
from scripted import GENERATE, ScriptedServer, reply


@pytest.fixture(autouse=True)
def on_gpu(monkeypatch):
    monkeypatch.setenv("ROLLOUT_RUNTIME_DEVICE", "gpu")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def config(settings=None, **placement):
    defaults = {"disaggregation_mode": "prefill", "disaggregation_bootstrap_port": 15002, "dist_init_addr": "a:15003"}
    return engine_config(Placement(**defaults | placement), settings or {})


@pytest.mark.parametrize(
    "placement, port",
    [
        ({}, "15002"),
        ({"tp_size": 4, "dp_size": 4}, "15013"),
        ({"disaggregation_mode": "decode", "disaggregation_bootstrap_port": None}, "15013"),
    ],
)
def test_the_handshake_ports_are_among_those_that_upstream_kept_free(placement, port):
    assert config(**placement).env["VLLM_NIXL_SIDE_CHANNEL_PORT"] == port


def test_the_network_devices_go_to_ucx():
    env = config(disaggregation_transfer_backend="mooncake", disaggregation_ib_device="mlx5_0, mlx5_1:2").env
    assert env["UCX_NET_DEVICES"] == "mlx5_0:1,mlx5_1:2"


@pytest.mark.parametrize("sleeps", [False, True, None])
def test_only_an_engine_that_cannot_sleep_lets_others_read_its_gpu(sleeps):
    transfer = config({} if sleeps is None else {"enable_memory_saver": sleeps}).options["kv_transfer_config"]
    assert transfer["kv_connector_extra_config"].get(STAGE_ON_HOST, False) == (sleeps is not False)


@pytest.mark.parametrize(
    "settings, placement",
    [
        ({"enable_return_routed_experts": True}, {}),
        ({"kv_transfer_config": {"kv_connector": "MooncakeConnector"}}, {}),
        ({"kv_transfer_config": {"kv_connector_extra_config": {"bidirectional_kv_xfer": True}}}, {}),
        ({}, {"disaggregation_transfer_backend": "ascend"}),
        ({}, {"disaggregation_ib_device": '{"0": "mlx5_0"}'}),
    ],
)
def test_what_stays_a_gap(settings, placement):
    with pytest.raises(GapError, match="'disaggregation'"):
        config(settings, **placement)


def test_a_model_with_linear_attention_is_served_unless_it_must_sleep(tmp_path):
    (tmp_path / "config.json").write_text('{"text_config": {"layer_types": ["linear_attention", "full_attention"]}}')
    assert config({"enable_memory_saver": False}, model_path=str(tmp_path))
    with pytest.raises(GapError, match="several kinds of attention"):
        config({"enable_memory_saver": True}, model_path=str(tmp_path))


def test_an_engine_must_know_where_it_is_reached():
    with pytest.raises(InvalidRequest, match="VLLM_NIXL_SIDE_CHANNEL_HOST"):
        config(host="0.0.0.0")


@pytest.mark.parametrize(
    "heartbeats, now, is_held",
    [
        ([], 24, True),
        ([], 26, False),
        ([20, 30, 40], 54, True),
        ([20, 30, 40], 56, False),
        ([26, 30, 40], 41, False),  # the first may have come too late
        ([20, 36, 40], 41, False),  # so may the second
        ([1, 20, 30], 41, True),  # the first lease covers this gap
    ],
)
def test_a_lease_until_30_lasts_only_while_every_heartbeat_is_in_time(heartbeats, now, is_held):
    leases = Leases(extension=20, margin=5)
    for heartbeat in heartbeats:
        leases.renew(["request"], heartbeat)
    assert leases.holds("request", 30, now) == is_held


@pytest.fixture
def workers(scripted):
    """`scripted` is their router, and also lists one that is gone."""
    servers = {role: ScriptedServer() for role in ("prefill", "decode")}
    for role, server in servers.items():
        server.on("/v1/models", {"data": [{"id": "model"}, {"id": model_alias(role)}]})
    urls = [f"http://127.0.0.1:{free_port()}", *(server.url for server in servers.values())]
    scripted.on("/workers", {"workers": [{"url": url} for url in urls]})
    yield servers.values()
    for server in servers.values():
        server.shutdown()
        server.server_close()


def handing_over(block):
    return reply([0]) | {"usage": {}, "kv_transfer_params": {"remote_block_ids": [[block]], MADE_WITH: {"version": 1}}}


async def test_a_retry_never_uses_a_handoff_again(scripted, workers):
    prefill, decode = workers
    prefill.on(GENERATE, handing_over(1), handing_over(2))
    decode.on(GENERATE, (500, {}), reply([5]))
    assert (await PrefillDecodeClient(scripted.url, text=False, retry_for=60).generate([1, 2], {})).token_ids == [5]
    handoffs = [body["sampling_params"]["extra_args"]["kv_transfer_params"] for body in decode.received[GENERATE]]
    assert [each["remote_block_ids"] for each in handoffs if MADE_WITH in each] == [[[1]], [[2]]]


async def test_an_abort_of_the_prefill_ends_the_request(scripted, workers):
    prefill, decode = workers
    prefill.on(GENERATE, reply([], "abort"))
    result = await PrefillDecodeClient(scripted.url, text=False).generate([1, 2], {})
    assert (result.finish_reason, result.token_ids, decode.received[GENERATE]) == ("abort", [], [])


async def test_a_handoff_of_another_connector_is_refused(scripted, workers):
    prefill, _ = workers
    prefill.on(GENERATE, reply([0]) | {"kv_transfer_params": {"do_remote_prefill": True}})
    with pytest.raises(BadReply, match="the runtime's connector"):
        await PrefillDecodeClient(scripted.url, text=False).generate([1, 2], {})


async def test_without_a_decode_worker_nothing_is_prefilled(scripted, workers):
    prefill, _ = workers
    scripted.on("/workers", {"workers": [{"url": prefill.url}]})
    with pytest.raises(EngineUnavailable, match="no decode worker"):
        await PrefillDecodeClient(scripted.url, text=False).generate([1, 2], {})
    assert not prefill.received[GENERATE]
