"""SGLang's calls, as upstream makes them, against real vLLM."""

import argparse
import asyncio
import dataclasses
import json
import multiprocessing
import pickle
from pathlib import Path

import aiohttp
import psutil
import pytest
import requests
from on_release import only_pinned
from reference import MODEL, OPTIONS, PATIENCE, STORY, model_folder, until, until_generating
from rollout_runtime import Client, Engine, GapError, Router
from rollout_runtime.compat import aiohttp_client, httpx_client, requests_client
from rollout_runtime.compat.launch import launch_server
from rollout_runtime.compat.router import RouterArgs, launch_router
from rollout_runtime.compat.server_args import ServerArgs
from rollout_runtime.errors import InvalidRequest, WeightSyncError
from rollout_runtime.network import LOOPBACK, free_port, listen
from rollout_runtime.process import kill_process_tree
from rollout_runtime.weights.buckets import buckets, describe
from rollout_runtime.weights.torch_group import Rendezvous, TorchGroup
from upstream_calls import post, serialized

BUCKET_BYTES = 100 * 2**20


def payload(prompt, tokens=6, **fields):
    sampling = {"temperature": 0, "max_new_tokens": tokens, "no_stop_trim": True, "ignore_eos": True, "stop": None}
    return {"input_ids": prompt, "sampling_params": sampling, "return_logprob": True, **fields}


def assert_made(weights, prompt, output):
    logprobs, token_ids, _ = map(list, zip(*output["meta_info"]["output_token_logprobs"], strict=True))
    weights.assert_greedy(prompt, token_ids, logprobs)


async def stream(server, body):
    async with (
        httpx_client.AsyncClient(timeout=None) as client,
        client.stream("POST", f"{server.url}/generate", json=body | {"stream": True}) as response,
    ):
        lines = [line.removeprefix("data: ") async for line in response.aiter_lines() if line]
    assert lines.pop() == "[DONE]"
    return [json.loads(line) for line in lines]


async def test_generate_through_each_client(router, prompt, original):
    url, body = f"{router.url}/generate", payload(prompt)
    outputs = [post(router, "/generate", **body), (await stream(router, body))[-1]]
    async with httpx_client.AsyncClient(timeout=None) as client:
        outputs.append((await client.post(url, json=payload(None, text=STORY))).json())
    async with aiohttp_client.ClientSession() as session, session.post(url, json=body) as response:
        outputs.append(await response.json())
    for output in outputs:
        assert_made(original, prompt, output)
        assert output["meta_info"]["finish_reason"] == {"type": "length"}
        assert output["text"] == outputs[0]["text"] != ""


async def test_a_teacher_scores_a_prompt_whatever_the_temperature(launched, prompt):
    body = payload(prompt, logprob_start_len=2, sampling_params={"temperature": 0.8, "max_new_tokens": 0})
    output = post(launched, "/generate", **body)
    logprobs, token_ids, _ = map(list, zip(*output["meta_info"]["input_token_logprobs"], strict=True))
    assert (token_ids, logprobs[0]) == (prompt[2:], None)
    assert logprobs[1:] == pytest.approx((await Client(launched.url).score(prompt))[2:], abs=1e-3)


async def test_abort_all_ends_a_stream_with_its_prefix(launched, prompt):
    running = asyncio.create_task(stream(launched, payload(prompt, 900)))
    await until_generating(launched)
    assert requests_client.get(f"{launched.url}/v1/loads?include=core").json()["loads"][0]["num_running_reqs"] == 1
    await asyncio.to_thread(post, launched, "/abort_request", abort_all=True)
    last = (await running)[-1]
    assert last["meta_info"]["finish_reason"] == {"type": "abort"}
    assert last["output_ids"]


@pytest.mark.parametrize(
    "route, body, gap",
    [
        ("/generate", payload([1], audio_data=["..."]), "multimodal"),
        ("/generate", payload([1], new_upstream_field=1), "request-field"),
        ("/generate", payload([[1], [2]]), "request-field"),
        ("/generate", payload([1], sampling_params={"repetition_penalty": 1.1}), "sampling-parameter"),
        ("/update_weights_from_disk", {"model_path": "x", "load_format": "delta"}, "delta-weights"),
        ("/release_memory_occupation", {"tags": ["kv_cache"]}, "request-field"),
        ("/start_profile", {"num_steps": 3}, "profiler-options"),
        ("/new_upstream_route", {}, "unknown-route"),
    ],
)
def test_an_unmapped_call_names_its_gap(launched, route, body, gap):
    with pytest.raises(GapError, match=f"'{gap}'"):
        post(launched, route, **body)


async def test_failures_look_as_they_do_in_the_clients_own_library(launched):
    assert requests_client.post(f"{launched.url}/generate", json=payload([10**6])).status_code == 400
    nobody = f"http://127.0.0.1:{free_port()}"
    with pytest.raises(requests.RequestException):
        requests_client.get(f"{nobody}/health_generate")
    async with aiohttp_client.ClientSession() as session:
        with pytest.raises(aiohttp.ClientError):
            await session.post(f"{nobody}/generate", json=payload([1]))


def test_memory_is_released_and_resumed_in_stages(launched):
    post(launched, "/release_memory_occupation")
    assert not launched.metrics().weights_discarded
    post(launched, "/resume_memory_occupation", tags=["weights"])
    assert launched.is_sleeping()
    post(launched, "/resume_memory_occupation", tags=["kv_cache", "cuda_graph"])
    assert not launched.is_sleeping()


def test_server_info_has_sglangs_fields(attached):
    info = requests_client.get(f"{attached.url}/server_info").json()
    assert (info["tp_size"], info["dtype"], info["enable_memory_saver"]) == (1, "float32", False)


def send_tensors(engine, bucket):
    post(engine, "/update_weights_from_tensor", serialized_named_tensors=serialized(bucket), weight_version="1")


async def by_disk(engine, weights, folder):
    post(engine, "/update_weights_from_disk", model_path=str(folder), weight_version="1")


async def by_tensor(engine, weights, folder):
    for bucket in buckets(weights.tensors.items(), BUCKET_BYTES):
        send_tensors(engine, bucket)
        assert engine.weight_version() == "default"


async def by_broadcast(engine, weights, folder):
    listener = listen(LOOPBACK)
    at = Rendezvous("trainer", LOOPBACK, listener.getsockname()[1], 2, "gloo", PATIENCE)
    join = {"master_address": at.host, "master_port": at.port, "rank_offset": 1, "world_size": 2, "backend": "gloo"}
    group, _ = await asyncio.gather(
        asyncio.to_thread(TorchGroup.join, at, 0, listener.detach()),
        asyncio.to_thread(post, engine, "/init_weights_update_group", group_name=at.name, **join),
    )
    for bucket in buckets(weights.tensors.items(), BUCKET_BYTES):
        body = describe(bucket) | {"group_name": at.name, "weight_version": "1"}
        body["dtypes"] = body.pop("dtype_names")
        await asyncio.gather(
            asyncio.to_thread(group.broadcast, bucket.values()),
            asyncio.to_thread(post, engine, "/update_weights_from_distributed", **body),
        )
    post(engine, "/destroy_weights_update_group", group_name=at.name)


@pytest.mark.parametrize("update", [by_disk, by_tensor, by_broadcast])
async def test_upstreams_update_sequence(launched, update, prompt, changed, changed_folder):
    post(launched, "/generate", **payload(prompt, 1))
    post(launched, "/pause_generation")
    await update(launched, changed, changed_folder)
    assert launched.is_paused()
    post(launched, "/continue_generation")
    output = post(launched, "/generate", **payload(prompt))
    assert_made(changed, prompt, output)
    assert output["meta_info"]["weight_version"] == "1"


async def test_a_bucket_that_the_engine_refuses_keeps_it_paused_until_a_good_update(launched, prompt, changed):
    post(launched, "/pause_generation")
    with pytest.raises(WeightSyncError):
        send_tensors(launched, {"no.such.weight": changed.tensors["model.norm.weight"]})
    with pytest.raises(WeightSyncError, match="stays paused"):
        post(launched, "/continue_generation")
    post(launched, "/pause_generation")
    await by_tensor(launched, changed, None)
    post(launched, "/continue_generation")
    assert_made(changed, prompt, post(launched, "/generate", **payload(prompt)))


def test_a_layer_that_was_sent_in_part_is_never_served(launched, changed):
    name = "model.layers.2.self_attn.q_proj.weight"
    post(launched, "/pause_generation")
    send_tensors(launched, {name: changed.tensors[name]})
    with pytest.raises(WeightSyncError, match=r"k_proj\.weight is missing"):
        post(launched, "/continue_generation")
    with pytest.raises(WeightSyncError, match="cannot serve"):
        post(launched, "/resume_memory_occupation")
    post(launched, "/pause_generation")
    send_tensors(launched, {"model.norm.weight": changed.tensors["model.norm.weight"]})
    with pytest.raises(WeightSyncError, match=r"An earlier update failed: .*k_proj\.weight is missing"):
        post(launched, "/continue_generation")
    assert (launched.is_paused(), launched.weight_version()) == (True, "default")
    post(launched, "/update_weights_from_disk", model_path=str(model_folder()), weight_version="default")
    post(launched, "/continue_generation")


def test_a_tensor_that_is_too_large_is_not_cut_and_served(launched, changed):
    layer = {name: tensor for name, tensor in changed.tensors.items() if ".layers.2.mlp." in name}
    name = "model.layers.2.mlp.gate_proj.weight"
    post(launched, "/pause_generation")
    send_tensors(launched, layer | {name: layer[name].repeat(2, 1)})
    with pytest.raises(WeightSyncError, match=r"gate_proj\.weight has the wrong shape"):
        post(launched, "/continue_generation")
    post(launched, "/update_weights_from_disk", model_path=str(model_folder()), weight_version="default")
    post(launched, "/continue_generation")


async def test_a_checkpoint_without_a_pause_lets_requests_finish(launched, prompt, original, changed, changed_folder):
    running = asyncio.create_task(asyncio.to_thread(post, launched, "/generate", **payload(prompt, 30)))
    await until_generating(launched)
    await asyncio.to_thread(
        post, launched, "/update_weights_from_disk", model_path=str(changed_folder), weight_version="1"
    )
    before = await running
    assert (len(before["output_ids"]), before["meta_info"]["weight_version"]) == (30, "default")
    assert_made(original, prompt, before)
    assert_made(changed, prompt, post(launched, "/generate", **payload(prompt)))


@pytest.mark.newest
def test_buckets_may_come_without_a_pause(launched, prompt, changed):
    for bucket in buckets(changed.tensors.items(), BUCKET_BYTES):
        send_tensors(launched, bucket)
    assert_made(changed, prompt, post(launched, "/generate", **payload(prompt)))


def test_buckets_for_a_sleeping_engine_are_one_update_that_ends_when_it_wakes(launched, prompt, changed):
    post(launched, "/release_memory_occupation", tags=["weights", "kv_cache"])
    post(launched, "/resume_memory_occupation", tags=["weights"])
    for bucket in buckets(changed.tensors.items(), BUCKET_BYTES):
        body = {"serialized_named_tensors": serialized(bucket), "weight_version": "1"}  # the bucket is gone by now
        post(launched, "/update_weights_from_tensor", **body)
        assert not Path(json.loads(body["serialized_named_tensors"][0])["details"]["path"]).exists()
    assert launched.weight_version() == "default"
    post(launched, "/resume_memory_occupation", tags=["kv_cache"])
    assert_made(changed, prompt, post(launched, "/generate", **payload(prompt)))
    assert launched.weight_version() == "1"


def test_the_router_has_the_older_worker_routes_too(router, launched):
    for route, is_listed in (("remove_worker", False), ("add_worker", True)):
        requests_client.post(f"{router.url}/{route}?url={launched.url}").raise_for_status()
        listed = requests_client.get(f"{router.url}/list_workers").json()["urls"]
        assert (launched.url in listed, launched.url in router.workers()) == (is_listed, is_listed)


def test_requests_mean_what_they_mean_to_sglang(launched, prompt):
    (first,) = post(launched, "/generate", **payload(prompt, 1))["output_ids"]
    sampling = {"temperature": 0, "max_new_tokens": 3, "ignore_eos": True, "stop_token_ids": [first]}
    assert len(post(launched, "/generate", input_ids=prompt, sampling_params=sampling)["output_ids"]) == 3
    too_long = requests_client.post(f"{launched.url}/generate", json=payload(prompt, 1024))
    assert (too_long.status_code, "exceed the context of 1024" in too_long.text) == (400, True)
    with pytest.raises(InvalidRequest, match="raises a temperature"):
        post(launched, "/generate", **payload(prompt, sampling_params={"temperature": 0.002}))
    with pytest.raises(InvalidRequest, match="enable_return_routed_experts"):
        post(launched, "/generate", **payload(prompt, 1, return_routed_experts=True))


def test_the_health_check_sees_a_hung_scheduler(launched):
    requests_client.get(f"{launched.url}/health_generate").raise_for_status()
    workers = psutil.Process(launched.process.pid).children(recursive=True)
    try:
        for worker in workers:
            worker.suspend()
        assert launched.healthy()
        with pytest.raises(requests.RequestException):
            requests_client.get(f"{launched.url}/health_generate", timeout=2)
    finally:
        for worker in workers:
            worker.resume()


@only_pinned
def test_buckets_that_differ_between_workers_are_refused(launched):
    buckets = [json.dumps({"transport": "file", "details": {"names": [name]}}) for name in ("expert.0", "expert.1")]
    with pytest.raises(GapError, match="'per-rank-weights'"):
        post(launched, "/update_weights_from_tensor", serialized_named_tensors=buckets)


def test_a_pickle_is_never_loaded(launched):
    with pytest.raises(InvalidRequest, match="never unpickled"):
        post(launched, "/update_weights_from_tensor", serialized_named_tensors=[pickle.dumps([]).hex() + "="])


@pytest.mark.newest
def test_server_arguments_on_upstreams_parser(capsys):
    parser = argparse.ArgumentParser()
    ServerArgs.add_cli_args(parser)
    parsed, _ = parser.parse_known_args(["--max-num-seqs", "4", "--dp-size", "2", "--lr", "1"])
    fields = {field.name for field in dataclasses.fields(ServerArgs)}
    given = {name: value for name, value in vars(parsed).items() if name in fields}
    options = ServerArgs(**given, tp_size=2, dp_size=parsed.data_parallel_size).engine_config().options
    assert options == {
        "max_num_seqs": 4,
        "tensor_parallel_size": 1,
        "data_parallel_size": 2,
        "pipeline_parallel_size": 1,
    }
    with pytest.raises(SystemExit):
        parser.parse_known_args(["--vllm-mem-fraction-static", "0.7"])
    assert "is not an argument of vLLM" in capsys.readouterr().err


@pytest.mark.newest
def test_the_log_level_and_the_pull_hook_reach_the_server():
    config = ServerArgs(log_level="warn", custom_pull_weights_pre_read_hook="mounts.refresh").engine_config()
    assert config.env == {"VLLM_LOGGING_LEVEL": "WARNING", "ROLLOUT_RUNTIME_PULL_HOOK": "mounts.refresh"}
    assert config.options["uvicorn_log_level"] == "warning"
    with pytest.raises(InvalidRequest, match="log_level"):
        ServerArgs(log_level="loud")


async def test_upstream_launches_a_router_and_an_engine_and_ends_them(prompt, original):
    router_args = RouterArgs(port=free_port(), prometheus_port=free_port(), log_level="warn")
    router_args.disable_health_check = True
    server_args = ServerArgs(model_path=MODEL, port=free_port(), random_seed=1, enable_memory_saver=True, **OPTIONS)
    spawn = multiprocessing.get_context("spawn")
    started = [
        spawn.Process(target=launch_router, args=[router_args]),
        spawn.Process(target=launch_server, args=[server_args]),
    ]
    router, engine = Router(f"http://127.0.0.1:{router_args.port}"), Engine(server_args.url())
    for process in started:
        process.start()
    try:
        await until(lambda: engine.healthy() or not all(process.is_alive() for process in started))
        (worker,) = post(router, "/workers", url=engine.url, worker_type="regular")["workers"]
        assert_made(original, prompt, post(router, "/generate", **payload(prompt)))
        requests_client.delete(f"{router.url}/workers/{worker['id']}").raise_for_status()
        assert router.workers() == []
        tree = psutil.Process(started[1].pid).children(recursive=True)
    finally:
        for process in started:
            kill_process_tree(process.pid)
            process.join()
    assert not engine.healthy()
    assert all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in tree)
