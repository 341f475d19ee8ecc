"""Stands for SGLang's encoder, prefill and decode servers."""

from rollout_runtime.gaps import GapImportError

raise GapImportError("disaggregation", "This import")
