"""Stands for SGLang's encoder server, and for the insides of its prefill and decode servers."""

from rollout_runtime.gaps import GapImportError

raise GapImportError("disaggregation", "This import")
