"""An engine that dies or hangs in the middle of an update."""

import signal
import time

import pytest
from engines import PATIENCE, PROBED, PROMPT, SAMPLED, assert_made_by, config, launched, processes_of
from models import checkpoint_tensors, method_for
from rollout_runtime import Broadcast, Client, FromCheckpoint, FromTensors, sync_weights
from rollout_runtime.errors import WeightSyncError
from rollout_runtime.process import kill_process_tree

TIMEOUT = 10
CASES = [
    ("checkpoint", signal.SIGKILL),
    ("tensors", signal.SIGKILL),
    ("broadcast", signal.SIGKILL),
    ("broadcast", signal.SIGSTOP),
]


@pytest.fixture(scope="module")
def engines(dense):
    with launched(*[config(dense[0], **PROBED)] * (1 + len(CASES))) as started:
        yield started


def interrupted(method, folder, interrupt):
    """The method, with `interrupt` called once its load has begun."""

    class Checkpoint(FromCheckpoint):
        def load(self, *arguments):
            interrupt()
            super().load(*arguments)

    class Halfway(dict):
        passes = 0

        def items(self):
            self.passes += 1
            for number, item in enumerate(super().items()):
                if self.passes > 2 and number == len(self) // 2:  # the check reads them once for each engine
                    interrupt()
                yield item

    if method == "checkpoint":
        return Checkpoint(folder)
    kind = {"tensors": FromTensors, "broadcast": Broadcast}[method]
    return kind(Halfway(checkpoint_tensors(folder, "cuda")), bucket_bytes=2**18)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}-{case[1].name}")
async def test_the_update_fails_in_time_and_the_other_engine_recovers(engines, dense, case, record_property):
    (method, how), survivor, victim = case, engines[0], engines[1 + CASES.index(case)]
    sync_weights(survivor, FromCheckpoint(dense[0]), version="0", timeout=PATIENCE)
    processes = processes_of(victim)
    failing = interrupted(method, dense[1], lambda: [each.send_signal(how) for each in processes])

    started = time.monotonic()
    with pytest.raises(WeightSyncError):
        sync_weights([survivor, victim], failing, version="1", timeout=TIMEOUT)
    record_property(f"seconds until the error, of {TIMEOUT}", round(seconds := time.monotonic() - started, 1))
    kill_process_tree(victim.process.pid)

    assert seconds < TIMEOUT + 3
    assert (survivor.weight_version(), survivor.is_paused()) == ("0", True)
    sync_weights(survivor, method_for(method, dense[1]), version="2", timeout=TIMEOUT * 3)
    assert_made_by(dense[1], await Client(survivor.url).generate(PROMPT, SAMPLED))
