"""A broadcast needs NCCL. Loading the library takes no GPU, so vLLM's own loader runs here."""

import pytest
from rollout_runtime.weights.nccl_group import require_nccl


@pytest.mark.newest
@pytest.mark.parametrize(
    "library, cause",
    [("libm.so.6", "undefined symbol: nccl"), ("/no/such/libnccl.so", "cannot open shared object file")],
    ids=["too old", "missing"],
)
def test_the_error_says_why_nccl_does_not_load(monkeypatch, library, cause):
    monkeypatch.setenv("VLLM_NCCL_SO_PATH", library)
    with pytest.raises(RuntimeError, match=rf"cannot load NCCL: .*{cause}.*VLLM_NCCL_SO_PATH"):
        require_nccl()
