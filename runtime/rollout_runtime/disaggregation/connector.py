"""vLLM's NIXL connector, which here uses a prefill engine's KV cache only if that is certain to be right.

vLLM's own takes the cache without a word in three cases that spoil training: it was made under other weights, the
prefill engine has freed it since its lease ran out, or the transfer failed on a model with several kinds of layers. In
each, the decode engine here computes the prompt itself, and logs why.

A prefill engine's weights cannot change during a lease, because its pause waits for the blocks that it holds.
"""

import time
from dataclasses import dataclass
from typing import Any

from vllm.distributed.kv_transfer.kv_connector.utils import yield_req_data
from vllm.distributed.kv_transfer.kv_connector.v1.base import KVConnectorRole, KVConnectorWorkerMetadata
from vllm.distributed.kv_transfer.kv_connector.v1.nixl.connector import NixlBaseConnector, NixlPullConnector
from vllm.distributed.kv_transfer.kv_connector.v1.nixl.pull_scheduler import NixlPullConnectorScheduler
from vllm.distributed.kv_transfer.kv_connector.v1.nixl.pull_worker import NixlPullConnectorWorker
from vllm.logger import init_logger
from vllm.v1.core.sched.scheduler import Scheduler
from vllm.v1.engine.core import EngineCore

from rollout_runtime import releases
from rollout_runtime.disaggregation import HYBRID_SLEEPER, MADE_WITH, STAGE_ON_HOST
from rollout_runtime.disaggregation.leases import Leases
from rollout_runtime.gaps import GapError
from rollout_runtime.plugin import patch

logger = init_logger(f"vllm.{__name__}")  # vLLM shows only the loggers under its own name

_HEARTBEAT = b"HB:"


class CheckedConnector(NixlPullConnector):
    def __init__(self, vllm_config: Any, role: KVConnectorRole, kv_cache_config: Any) -> None:
        NixlBaseConnector.__init__(self, vllm_config, role, kv_cache_config)
        if role == KVConnectorRole.SCHEDULER:
            self.connector_scheduler = _SchedulerSide(vllm_config, self.engine_id, kv_cache_config)
        else:
            side = (
                _ReportingWorkerSide
                if releases.reports_failed_transfers(NixlPullConnectorWorker)
                else _PollingWorkerSide
            )
            self.connector_worker = side(vllm_config, self.engine_id, kv_cache_config)

    def build_connector_worker_meta(self) -> KVConnectorWorkerMetadata | None:
        assert isinstance(self.connector_worker, _WorkerSide)
        return self.connector_worker.take_spoiled()


@dataclass
class _Spoiled(KVConnectorWorkerMetadata):
    """Requests whose transfer has ended, but whose blocks must not be used."""

    causes: dict[str, str]

    def aggregate(self, other: KVConnectorWorkerMetadata) -> "_Spoiled":
        assert isinstance(other, _Spoiled)
        return _Spoiled(self.causes | other.causes)


class _SchedulerSide(NixlPullConnectorScheduler):
    weight_version = "default"

    def __init__(self, vllm_config: Any, engine_id: str, kv_cache_config: Any) -> None:
        super().__init__(vllm_config, engine_id, kv_cache_config)
        releases.require(NixlPullConnectorScheduler, "on_new_request", "_build_save_meta")
        self.use_host_buffer = _stages_on_host(vllm_config)
        self._receiving: set[str] = set()
        self._unsaved: dict[str, list[int]] = {}
        self.spoiled: dict[str, str] = {}
        _install()

    @property
    def _made_with(self) -> dict[str, Any]:
        return {"weight_version": self.weight_version, "lease_seconds": self._kv_lease_duration}

    def request_finished(self, request: Any, block_ids: Any) -> tuple[bool, dict[str, Any] | None]:
        self._receiving.discard(request.request_id)
        self._unsaved.pop(request.request_id, None)
        self.spoiled.pop(request.request_id, None)
        is_held, handoff = super().request_finished(request, block_ids)
        if handoff:
            handoff["remote_blocks_expiry_time"] = self._reqs_need_send.get(request.request_id)
            # An engine with vLLM's own connector ignores such a handoff. `on_new_request` turns it on again.
            handoff |= {MADE_WITH: self._made_with, "do_remote_prefill": False}
        return is_held, handoff

    def on_new_request(self, request: Any) -> None:
        if request.kv_transfer_params and request.kv_transfer_params.get("remote_block_ids"):
            request.kv_transfer_params["do_remote_prefill"] = True
        super().on_new_request(request)

    def get_num_new_matched_tokens(self, request: Any, num_computed_tokens: int) -> tuple[int, bool]:
        """With none, vLLM tells the prefill engine to free its blocks. With some, no cache reset can succeed."""
        handoff = request.kv_transfer_params or {}
        if handoff.get("do_remote_prefill") and handoff.get(MADE_WITH) != self._made_with:
            if made_with := handoff.pop(MADE_WITH, None):
                _log_recomputing(request, f"was made with {made_with}, not with {self._made_with}")
            self._stop_heartbeat(request.request_id)
            return 0, False
        tokens, is_loading = super().get_num_new_matched_tokens(request, num_computed_tokens)
        if is_loading:
            self._receiving.add(request.request_id)
        return tokens, is_loading

    def update_connector_output(self, connector_output: Any) -> None:
        super().update_connector_output(connector_output)
        if report := connector_output.kv_connector_worker_meta:
            self.spoiled |= {request: cause for request, cause in report.causes.items() if request in self._receiving}

    def _build_save_meta(self, meta: Any, scheduler_output: Any) -> None:
        """Copies a prompt's blocks after its last chunk. vLLM copies each after its first, full or not."""
        new = {each.req_id for each in scheduler_output.scheduled_new_reqs}
        for request_id, new_blocks, was_preempted in yield_req_data(scheduler_output):
            if (request := self._reqs_need_save.get(request_id)) is None:
                continue
            earlier = [] if was_preempted or request_id in new else self._unsaved[request_id]
            blocks = self._unsaved[request_id] = earlier + (new_blocks[0] if new_blocks else [])
            computed = request.num_computed_tokens + scheduler_output.num_scheduled_tokens[request_id]
            if computed >= request.num_prompt_tokens:
                meta.add_new_req_to_save(request_id, (blocks,), request.kv_transfer_params)
                del self._reqs_need_save[request_id]


class _WorkerSide(NixlPullConnectorWorker):
    def __init__(self, vllm_config: Any, engine_id: str, kv_cache_config: Any) -> None:
        super().__init__(vllm_config, engine_id, kv_cache_config)
        self.use_host_buffer = _stages_on_host(vllm_config)
        if self.use_host_buffer and (self._has_mamba or len(kv_cache_config.kv_cache_groups) > 1):
            raise GapError("disaggregation", HYBRID_SLEEPER)
        self._leases = Leases(extension=self._lease_extension, margin=self._lease_extension / 4)
        self._reads: dict[str, Any] = {}
        self._spoiled: dict[str, str] = {}
        self._send_notification = self.nixl_wrapper.send_notif
        self.nixl_wrapper.send_notif = self._send_and_note_heartbeats

    def set_host_xfer_buffer_ops(self, copy_operation: Any) -> None:
        self.copy_blocks = _copy_blocks  # vLLM has none for a CPU

    def start_load_kv(self, metadata: Any) -> None:
        self._reads |= {request: read.remote for request, read in metadata.reqs_to_recv.items() if read.local_block_ids}
        super().start_load_kv(metadata)

    def take_spoiled(self) -> _Spoiled | None:
        causes, self._spoiled = self._spoiled, {}
        return _Spoiled(causes) if causes else None

    def _check(self, received: set[str], failed: set[str]) -> None:
        for request in received:
            remote = self._reads.pop(request, None)
            if request in failed:
                self._spoiled[request] = "did not arrive"
            elif remote and not self._is_still_held(remote):
                self._spoiled[request] = "may have been freed before it was read"

    def _is_still_held(self, remote: Any) -> bool:
        offset = self._engine_clock_offset.get(remote.engine_id)
        if offset is None or remote.blocks_expiry_time is None:
            return False
        return self._leases.holds(remote.request_id, remote.blocks_expiry_time - offset, time.perf_counter())

    def _send_and_note_heartbeats(self, agent: str, notif_msg: bytes) -> None:
        now = time.perf_counter()
        try:
            self._send_notification(agent, notif_msg=notif_msg)
        except Exception:
            self._leases.forget()
            raise
        if notif_msg.startswith(_HEARTBEAT):
            self._leases.renew(notif_msg.removeprefix(_HEARTBEAT).decode().split(","), now)


class _PollingWorkerSide(_WorkerSide):
    def __init__(self, vllm_config: Any, engine_id: str, kv_cache_config: Any) -> None:
        super().__init__(vllm_config, engine_id, kv_cache_config)
        releases.require(NixlPullConnectorWorker, "get_finished", "_handle_failed_transfer")
        self._failed: set[str] = set()

    def get_finished(self) -> tuple[set[str], set[str]]:
        sent, received = super().get_finished()
        self._check(received, self._failed)
        self._failed -= received
        return sent, received

    def _handle_failed_transfer(self, req_id: str, handle: int | None) -> None:
        if req_id in self._reads:  # else it only told the prefill engine to free, and the scheduler awaits nothing
            self._failed.add(req_id)
            super()._handle_failed_transfer(req_id, handle)


class _ReportingWorkerSide(_WorkerSide):
    def get_transfer_results(self) -> Any:
        results = super().get_transfer_results()  # type: ignore[misc]
        self._check(results.finished_recving, results.failed_recving)
        results.failed_recving |= results.finished_recving & self._spoiled.keys()
        return results


def _install() -> None:
    """A connector is told neither the weight version, nor can it fail a load on every kind of model."""
    set_version, take_blocks = EngineCore.set_weight_version, Scheduler._update_waiting_for_remote_kv

    def set_and_tell_version(core: EngineCore, weight_version: str) -> None:
        set_version(core, weight_version)
        _SchedulerSide.weight_version = weight_version

    def take_blocks_unless_spoiled(scheduler: Any, request: Any) -> None:
        if cause := scheduler.connector.connector_scheduler.spoiled.pop(request.request_id, None):
            _log_recomputing(request, cause)
            request.num_computed_tokens = 0
            scheduler.failed_recving_kv_req_ids.add(request.request_id)
        take_blocks(scheduler, request)

    patch(EngineCore, set_weight_version=set_and_tell_version)
    patch(Scheduler, _update_waiting_for_remote_kv=take_blocks_unless_spoiled)


def _stages_on_host(vllm_config: Any) -> bool:
    return bool(vllm_config.kv_transfer_config.get_from_extra_config(STAGE_ON_HOST, False))


def _copy_blocks(sources: Any, targets: Any, source_blocks: list[int], target_blocks: list[int], _: str) -> None:
    for layer, source in sources.items():
        targets[layer][target_blocks] = source[source_blocks].to(targets[layer].device)


def _log_recomputing(request: Any, cause: str) -> None:
    logger.warning("Computing the prompt of %s here: the prefill engine's KV cache %s.", request.request_id, cause)
