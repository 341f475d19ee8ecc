"""The parts of the runtime that run inside vLLM's own processes."""

TRANSFER_BACKEND = "rollout"
DRAFT_UNKNOWN = "The receiver has not seen the draft model yet. Start and finish an update of the draft first."
VERSION_STAMP = "rollout_runtime.plugin.version_stamp.VersionStamp"


def register() -> None:
    """vLLM's entry point. Offers the weight-transfer back end, which is imported only if a server selects it."""
    from vllm.distributed.weight_transfer.factory import WeightTransferEngineFactory

    WeightTransferEngineFactory.register_engine(TRANSFER_BACKEND, "rollout_runtime.plugin.receiver", "Receiver")
