"""The parts of an engine's memory that upstream wakes one by one."""

GPU_MEMORY_TYPE_WEIGHTS = "weights"
GPU_MEMORY_TYPE_KV_CACHE = "kv_cache"
# vLLM keeps its CUDA graphs through a sleep, so there is nothing to wake under this name.
GPU_MEMORY_TYPE_CUDA_GRAPH = "cuda_graph"
