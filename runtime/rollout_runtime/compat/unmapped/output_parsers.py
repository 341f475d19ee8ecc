"""Stands for SGLang's reasoning and tool-call parsers."""

from rollout_runtime.gaps import GapImportError

raise GapImportError("output-parsers", "This import")
