"""The calls with which slime updates an engine."""

from rollout_runtime.compat import requests_client
from rollout_runtime.compat.tensors import FlattenedTensorBucket, MultiprocessingSerializer


def post(server, route, **body):
    response = requests_client.post(server.url + route, json=body)
    response.raise_for_status()
    return response.json()


def serialized(bucket):
    shared = FlattenedTensorBucket(named_tensors=list(bucket.items()))
    data = {"flattened_tensor": shared.get_flattened_tensor(), "metadata": shared.get_metadata()}
    return [MultiprocessingSerializer.serialize(data, output_str=True)]


def update_quantised(engine, tensors, version, before_the_end=lambda: None):
    """One tensor at a time, so that every layer is cut at every place."""
    post(engine, "/pause_generation")
    post(engine, "/flush_cache")
    post(engine, "/post_process_weights", restore_weights_before_load=True, post_process_quantization=False)
    for name, tensor in tensors.items():
        body = {"serialized_named_tensors": serialized({name: tensor}), "load_format": "flattened_bucket"}
        post(engine, "/update_weights_from_tensor", **body, weight_version=version)
    before_the_end()
    post(engine, "/post_process_weights", restore_weights_before_load=False, post_process_quantization=True)
    post(engine, "/continue_generation")
