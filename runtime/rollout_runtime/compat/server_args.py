"""Upstream's `ServerArgs`: a dataclass of the SGLang arguments that it sets, and of every option of vLLM's parser."""

import argparse
import dataclasses
from collections.abc import Sequence
from typing import Any

from rollout_runtime.arguments import engine_options, refuse_unknown
from rollout_runtime.compat.server_settings import ALREADY_SO, DERIVED, GAPS, RENAMED, Placement, engine_config
from rollout_runtime.config import EngineConfig
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.network import http_url

_PLACEMENT_FIELDS = frozenset(field.name for field in dataclasses.fields(Placement))
# Upstream sets these from its own arguments, so a flag for one of them would be overruled without a word.
_NO_FLAG = {"seed", "trust_remote_code", "enable_sleep_mode", "enable_return_routed_experts", "nnodes", "node_rank"}
_SHORT_FLAGS = {"data_parallel_size": ["dp-size"], "pipeline_parallel_size": ["pp-size"]}


def _defaults() -> dict[str, Any]:
    own = {name: option.default for name, option in engine_options().items() if name not in DERIVED | _PLACEMENT_FIELDS}
    return own | dict.fromkeys([*RENAMED, *GAPS, *ALREADY_SO])


class _ServerArgs(Placement):
    def __post_init__(self) -> None:
        self.engine_config()  # refuses in the caller's process, not in the one that it starts

    def url(self) -> str:
        return http_url(self.host.strip("[]"), self.port)

    def engine_config(self) -> EngineConfig:
        values = vars(self)
        return engine_config(self, {name: values[name] for name, unset in _defaults().items() if values[name] != unset})

    @staticmethod
    def add_cli_args(parser: argparse.ArgumentParser) -> None:
        """Upstream's `parser.add_argument` puts the prefix on each flag and destination."""
        for name, option in engine_options().items():
            if name in _SHORT_FLAGS or name not in _NO_FLAG | DERIVED:
                option.add_to(parser.add_argument, "--", name, _SHORT_FLAGS.get(name, ()))
        # SGLang's own, which upstream reads back.
        parser.add_argument("--expert-parallel-size", "--ep-size", type=int, default=1, help="1, or the engine's GPUs.")
        parser.add_argument("--enable-dp-attention", action="store_true", default=True, help="Always on in vLLM.")
        parser.add_argument("--enable-deterministic-inference", action="store_true", help="Seeded, batch invariant.")
        _refuse_unknown_engine_flags(parser)


def _refuse_unknown_engine_flags(parser: argparse.ArgumentParser) -> None:
    """Upstream parses with `parse_known_args`, and hands the rest to a parser that ignores what it does not know."""
    parse = parser.parse_known_args

    def parse_known_args(args: Sequence[str] | None = None, namespace: Any = None) -> tuple[Any, list[str]]:
        parsed, rest = parse(args, namespace)
        try:
            refuse_unknown(rest, parser._option_string_actions)
        except InvalidRequest as error:
            parser.error(str(error))
        return parsed, rest

    vars(parser)["parse_known_args"] = parse_known_args


ServerArgs: Any = dataclasses.make_dataclass(
    "ServerArgs", [(name, Any, default) for name, default in _defaults().items()], bases=(_ServerArgs,)
)
ServerArgs.__module__ = __name__  # upstream pickles an instance to the process that it starts
