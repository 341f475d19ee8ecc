"""slime's /pull_weights. Every worker of the engine pulls, so the folder need not be on the caller's host."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from rollout_runtime.compat.call import Call
from rollout_runtime.deadline import Deadline
from rollout_runtime.engine import Engine
from rollout_runtime.errors import BadWeights, EngineRefused, InvalidRequest
from rollout_runtime.weights import transfer
from rollout_runtime.weights.together import on_each

_TIMEOUT = 4 * 3600.0
"""The first pull copies the whole checkpoint."""


@dataclass
class Pull:
    """One that failed is remembered too, so that the older weights in its folder never get the new version."""

    details: dict[str, Any]
    has_succeeded: bool = False

    def check(self, engine: Engine) -> None:
        if not self.has_succeeded:
            raise BadWeights(f"{engine.url} failed to pull version {self.details['version']}. Pull it again.")

    def load(self, engines: Sequence[Engine], deadline: Deadline) -> None:
        """Each worker first makes sure that its host's folder still holds this version."""
        with transfer.updating(engines, deadline):
            on_each(engines, transfer.sender("pulled", self.details, deadline))


_last_pulls: dict[str, Pull] = {}


def pull_weights(call: Call) -> dict[str, bool]:
    fields = ("local_checkpoint_dir", "source_dir", "target_version")
    call.allow_only(fields)
    folder, source, version = map(call.body.get, fields)
    if not (folder and source and isinstance(version, int) and version >= 0):
        raise InvalidRequest(f"{call.route} needs local_checkpoint_dir, source_dir and a target_version from 0 up.")
    pull = _last_pulls[call.server] = Pull({"folder": folder, "source": source, "version": version})
    transfer.require_receiver(call.engine)
    try:
        transfer.pull(call.engine, pull.details, _TIMEOUT)
    except EngineRefused as error:
        raise BadWeights(f"{call.server} could not pull version {version}: {error.body[:2000]}") from error
    pull.has_succeeded = True
    return {"success": True}


def pull_into(call: Call, folder: str) -> Pull | None:
    """The engine's last pull, if it was into this folder."""
    pull = _last_pulls.get(call.server)
    return pull if pull and PurePath(pull.details["folder"]) == PurePath(folder) else None
