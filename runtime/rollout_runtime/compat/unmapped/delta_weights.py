"""Stands for the types of slime's older delta update, which changed the weights in the engine's memory."""

from rollout_runtime.gaps import GapImportError

raise GapImportError("delta-weights", "This import")
