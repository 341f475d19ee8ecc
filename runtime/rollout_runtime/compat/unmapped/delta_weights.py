"""Stands for the types of a delta update, which upstream patches into SGLang."""

from rollout_runtime.gaps import GapImportError

raise GapImportError("delta-weights", "This import")
