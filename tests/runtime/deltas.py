"""Publishes versions of a checkpoint in slime's format."""

import json
import zlib

import blake3
import numpy as np
import xxhash
import zstandard
from safetensors.numpy import save_file

INDEX = "model.safetensors.index.json"
CHECKSUMS = {
    "xxh3-128": lambda data: xxhash.xxh3_128(data).hexdigest(),
    "blake3": lambda data: blake3.blake3(data).hexdigest(),
    "adler32": lambda data: zlib.adler32(data).to_bytes(4, "big").hex(),
}


def as_bytes(tensors):
    """For torch's, whose bfloat16 numpy lacks."""
    import torch

    return {name: tensor.view(torch.uint8).numpy() for name, tensor in tensors.items()}


def version_folder(source, version):
    folder = source / f"weight_v{version:06}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def publish_delta(source, version, old, new, encoding="xor", checksum="xxh3-128", **about):
    """`old` and `new` have numpy arrays by name. Each changed tensor gets a shard of its own."""
    folder, shards = version_folder(source, version), {}
    for name in new:
        before, after = (np.frombuffer(each[name].tobytes(), np.uint8) for each in (old, new))
        (places,) = np.nonzero(before != after)
        if not len(places):
            continue
        listed = (
            np.array([len(places), *places], "<u4").tobytes() + after[places].tobytes() if encoding != "xor" else b""
        )
        packed = np.frombuffer(zstandard.compress(listed or (before ^ after).tobytes(), 1), np.uint8)
        shards[name] = f"model-{len(shards):05}.safetensors"
        save_file({name: packed}, folder / shards[name], {name: CHECKSUMS[checksum](after.tobytes())})
    metadata = {"version": f"{version:06}", "base_version": f"{version - 1:06}", "compression_format": "zstd"}
    metadata |= {"delta_encoding": encoding, "checksum_format": checksum, **about}
    (folder / INDEX).write_text(json.dumps({"metadata": metadata, "weight_map": shards}))
    return folder


def flip_last_byte(folder):
    shard = max(folder.glob("*.safetensors"))
    content = shard.read_bytes()
    shard.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
