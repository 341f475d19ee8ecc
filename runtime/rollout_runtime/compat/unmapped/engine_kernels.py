"""Stands for the kernels that upstream's trainer borrows from SGLang."""

from rollout_runtime.gaps import GapImportError

raise GapImportError("engine-kernels", "This import")
