"""The gap ledger, gaps.yaml: what is not mapped onto vLLM, and what is written but was never run."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import yaml

from rollout_runtime.errors import RolloutError

LEDGER = Path(__file__).with_name("gaps.yaml")


@dataclass(frozen=True)
class Gap:
    id: str
    status: Literal["unmapped", "never-run"]
    summary: str
    instead: str = ""


@functools.cache
def gaps() -> dict[str, Gap]:
    """The ledger's entries by id."""
    entries = yaml.safe_load(LEDGER.read_text(encoding="utf-8"))["gaps"]
    return {entry["id"]: Gap(**entry) for entry in entries}


class GapError(RolloutError, NotImplementedError):
    """A call that has no mapping onto vLLM. `gap` is its entry in the ledger."""

    def __init__(self, gap_id: str, what: str) -> None:
        super().__init__(gap_id, what)
        self.gap = gaps()[gap_id]
        self.what = what

    def __str__(self) -> str:
        return f"{self.what} falls under the runtime's gap '{self.gap.id}': {self.gap.summary} {self.gap.instead}"


class GapImportError(GapError, ImportError):
    """An import that has no mapping. It is an ImportError so that upstream's own fallbacks still apply."""
