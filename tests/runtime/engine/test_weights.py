import asyncio
import dataclasses
import json

import pytest
import torch
from reference import ENDLESS, GREEDY, PATIENCE, until_generating
from rollout_runtime import Broadcast, Client, FromCheckpoint, FromTensors, sync_weights
from rollout_runtime.deadline import Deadline
from rollout_runtime.errors import BadWeights, WeightSyncError
from rollout_runtime.weights.buckets import buckets, describe, pack, unpack
from rollout_runtime.weights.cuda_ipc import decode_handle, encode_handle

BUCKET_BYTES = 40 * 2**20


@pytest.fixture(params=["checkpoint", "tensors", "broadcast"])
def method(request, changed, changed_folder):
    if request.param == "checkpoint":
        return FromCheckpoint(changed_folder)
    return {"tensors": FromTensors, "broadcast": Broadcast}[request.param](changed.tensors, bucket_bytes=BUCKET_BYTES)


@pytest.mark.newest
async def test_each_method_gives_both_engines_the_new_weights(launched, attached, method, prompt, changed):
    clients = [Client(engine.url) for engine in (launched, attached)]
    for client in clients:
        await client.generate(prompt, {"max_tokens": 1})
        before = await client.generate(prompt, GREEDY)
        assert before.usage.cached_tokens >= 64
    sync_weights([launched, attached], method, version="step 1", timeout=PATIENCE)
    for client in clients:
        after = await client.generate(prompt, GREEDY)
        changed.assert_made(after)
        assert after.token_ids != before.token_ids
        assert after.weight_version == "step 1"


async def test_a_request_carries_the_version_that_made_it(launched, prompt, original, changed_folder):
    client = Client(launched.url)
    running = asyncio.create_task(client.generate(prompt, ENDLESS))
    await until_generating(launched)
    sync_weights(launched, FromCheckpoint(changed_folder), version="1", timeout=PATIENCE)  # blocks the event loop
    prefix = await running
    original.assert_made(prefix)
    prefix = dataclasses.replace(prefix, sampling=ENDLESS | {"max_tokens": len(prefix.token_ids) + 2})
    assert (await client.resume(prefix)).weight_versions == ("default", "1")


async def test_a_stream_that_waited_out_an_update_carries_the_new_version(engine, client, prompt, changed_folder):
    async def streamed():
        return [each async for each in client.stream(prompt, {"max_tokens": 2})][-1]

    engine.pause()
    waiting = asyncio.create_task(streamed())
    await asyncio.sleep(1)
    FromCheckpoint(changed_folder).load([engine], Deadline(PATIENCE))
    engine.publish_version("1")
    engine.resume()
    assert (await waiting).weight_version == "1"


async def test_bad_weights_leave_the_engine_serving(engine, client, prompt, original, changed, tmp_path):
    without_a_key = {name: tensor for name, tensor in changed.tensors.items() if "layers.3.self_attn.k_" not in name}
    for method in (FromCheckpoint(tmp_path), FromTensors(without_a_key), Broadcast(without_a_key)):
        with pytest.raises(BadWeights):
            sync_weights(engine, method, version="1", timeout=PATIENCE)
    result = await client.generate(prompt, GREEDY)
    original.assert_made(result)
    assert result.weight_version == "default"


class FailingHalfway(dict):
    """Tensors that pass the check, and then run out of memory while they are sent."""

    passes = 0

    def items(self):
        self.passes += 1
        for number, item in enumerate(super().items()):
            if self.passes > 1 and number > len(self) // 2:
                raise MemoryError("the trainer ran out of memory")
            yield item


@pytest.mark.parametrize("kind", [FromTensors, Broadcast])
async def test_a_failed_update_publishes_nothing_and_the_next_one_repairs_it(launched, kind, prompt, changed):
    with pytest.raises(WeightSyncError, match="ran out of memory"):
        failing = kind(FailingHalfway(changed.tensors), bucket_bytes=BUCKET_BYTES)
        sync_weights(launched, failing, version="1", timeout=PATIENCE)
    assert (launched.weight_version(), launched.is_paused()) == ("default", True)
    sync_weights(launched, kind(changed.tensors), version="2", timeout=PATIENCE)
    changed.assert_made(await Client(launched.url).generate(prompt, GREEDY))


def test_an_update_that_misses_its_timeout_publishes_nothing(launched, changed_folder):
    with pytest.raises(WeightSyncError):
        sync_weights(launched, FromCheckpoint(changed_folder), version="1", timeout=0.001)
    assert launched.weight_version() == "default"


def test_buckets_keep_order_and_stay_within_the_limit():
    tensors = [(name, torch.zeros(size, dtype=torch.uint8)) for name, size in zip("abcd", (4, 4, 20, 1), strict=True)]
    assert [list(bucket) for bucket in buckets(tensors, limit=8)] == [["a", "b"], ["c"], ["d"]]


def test_a_packed_bucket_gives_back_copies_of_tensors_of_any_type():
    bucket = {"odd": torch.arange(3, dtype=torch.int8), "scalar": torch.tensor(0.5), "turned": torch.randn(2, 3).T}
    packed = pack(bucket)
    copies = dict(unpack(packed, **describe(bucket)))
    packed.zero_()
    torch.testing.assert_close(copies, bucket)


def test_a_bucket_keeps_tensors_that_came_in_one_buffer():
    buffer = torch.zeros(1)
    (bucket,) = buckets(((name, buffer.add_(1)) for name in "ab"), limit=8)
    assert [tensor.item() for tensor in bucket.values()] == [1, 2]


async def test_a_half_woken_engine_stays_paused_until_it_has_its_cache(launched):
    launched.sleep()
    launched.wake_parts(["weights"])
    launched.resume()
    assert launched.is_paused()
    launched.wake_parts(["kv_cache"])
    assert not launched.is_paused()


def test_an_ipc_handle_crosses_as_json_and_can_name_no_other_class():
    handle = (torch.Tensor, torch.Size([2, 3]), (3, 1), 0, torch.TypedStorage, torch.bfloat16, b"\x00\xff", False, None)
    assert decode_handle(json.loads(json.dumps(encode_handle(handle)))) == handle
    for foreign in ({"class": "Popen"}, {"dtype": "load"}):
        with pytest.raises(ValueError, match="no part of"):
            decode_handle([foreign])
