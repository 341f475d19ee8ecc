"""Upstream's `ServerArgs`: a dataclass of the SGLang arguments that it sets, and of every option of vLLM's parser."""

import argparse
import dataclasses
from collections.abc import Sequence
from typing import Any

from rollout_runtime.arguments import PREFIX, engine_options, refuse_unknown
from rollout_runtime.compat.server_settings import ALREADY_SO, DERIVED, GAPS, RENAMED, Placement, engine_config
from rollout_runtime.config import EngineConfig
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.network import http_url
from rollout_runtime.weights.transfer import PULL_HOOK_VARIABLE

_PLACEMENT_FIELDS = frozenset(field.name for field in dataclasses.fields(Placement))
# Upstream sets these from its own arguments, so a flag for one of them would be overruled without a word.
_NO_FLAG = {"seed", "trust_remote_code", "enable_sleep_mode", "enable_return_routed_experts", "nnodes", "node_rank"}
_LOG_LEVELS = ("debug", "info", "warning", "error", "critical")
_SHORT_FLAGS = {"data_parallel_size": ["dp-size"], "pipeline_parallel_size": ["pp-size"]}


def _defaults() -> dict[str, Any]:
    own = {name: option.default for name, option in engine_options().items() if name not in DERIVED | _PLACEMENT_FIELDS}
    return own | dict.fromkeys([*RENAMED, *GAPS, *ALREADY_SO])


@dataclasses.dataclass
class _ServerArgs(Placement):
    custom_pull_weights_pre_read_hook: str | None = None
    log_level: str | None = None

    def __post_init__(self) -> None:
        self.engine_config()  # refuses in the caller's process, not in the one that it starts

    def url(self) -> str:
        return http_url(self.host.strip("[]"), self.port)

    def engine_config(self) -> EngineConfig:
        values = vars(self)
        settings = {name: values[name] for name, unset in _defaults().items() if values[name] != unset}
        settings.pop("log_level", None)  # a newer vLLM has one too, with other words
        env = {}
        if self.custom_pull_weights_pre_read_hook:
            env[PULL_HOOK_VARIABLE] = self.custom_pull_weights_pre_read_hook
        if self.log_level:
            level = _log_level(self.log_level)
            env["VLLM_LOGGING_LEVEL"] = level.upper()
            settings.setdefault("uvicorn_log_level", level)
        config = engine_config(self, settings)
        return dataclasses.replace(config, env={**config.env, **env})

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
        parser.add_argument("--custom-pull-weights-pre-read-hook", help="A function(source, version), by its path.")
        parser.add_argument("--disaggregation-transfer-backend", help="mooncake or nixl. Both run on NIXL.")
        parser.add_argument("--disaggregation-ib-device", help="The devices that the KV cache moves over.")
        _refuse_unknown_engine_flags(parser)


def _log_level(name: str) -> str:
    level = {"warn": "warning"}.get(name.lower(), name.lower())
    if level not in _LOG_LEVELS:
        raise InvalidRequest(f"log_level is {name!r}. Set it to one of {', '.join(_LOG_LEVELS)}.")
    return level


def _refuse_unknown_engine_flags(parser: argparse.ArgumentParser) -> None:
    """Upstream parses with `parse_known_args`, and hands the rest to a parser that ignores what it does not know."""
    parse = parser.parse_known_args

    def parse_known_args(args: Sequence[str] | None = None, namespace: Any = None) -> tuple[Any, list[str]]:
        parsed, rest = parse(args, namespace)
        for flag in (each.partition("=")[0] for each in rest if each.startswith(PREFIX)):
            if flag.removeprefix(PREFIX).replace("-", "_") in _NO_FLAG | DERIVED:
                parser.error(
                    f"{flag} follows from the trainer's own arguments, such as --seed and "
                    "--rollout-num-gpus-per-engine. Set those instead."
                )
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
