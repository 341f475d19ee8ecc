"""Engine arguments on a trainer's command line: those of vLLM's own parser, under the `--vllm-` prefix."""

import argparse
import difflib
import functools
import json
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from rollout_runtime import releases
from rollout_runtime.config import DEFAULT_OPTIONS, RESERVED_OPTIONS
from rollout_runtime.device import on_cpu
from rollout_runtime.errors import InvalidRequest
from rollout_runtime.gaps import GapError

PREFIX = "--vllm-"
_UNTRANSLATED_PREFIX = "--sglang-"
_NOT_OPTIONS = RESERVED_OPTIONS | {"help", "config"}
_SCALARS = (str, int, float, bool)


class _Switch(argparse.Action):
    """`--vllm-x`, and its negation as argparse spells it: `--no-vllm-x`. The caller's parser may add the prefix."""

    def __init__(self, option_strings: Sequence[str], dest: str, **details: Any) -> None:
        negations = [f"--no-{each.removeprefix('--')}" for each in option_strings if each.startswith(PREFIX)]
        super().__init__([*option_strings, *negations], dest, nargs=0, **details)

    def __call__(self, _parser: object, namespace: object, _values: object, option_string: str | None = None) -> None:
        setattr(namespace, self.dest, not str(option_string).startswith("--no-"))


@dataclass(frozen=True)
class EngineOption:
    """One option of `vllm serve`. Its values are kept as plain data, to be passed on to the server's command line."""

    action: argparse.Action

    @property
    def name(self) -> str:
        return self.action.option_strings[0].removeprefix("--").replace("-", "_")

    @property
    def default(self) -> Any:
        default = DEFAULT_OPTIONS.get(self.name, self.action.default)
        return default if type(default) in _SCALARS and default != argparse.SUPPRESS else None

    def add_to(self, add_argument: Callable[..., object], prefix: str, dest: str, aliases: Sequence[str] = ()) -> None:
        action = self.action
        flag = self.name.replace("_", "-")
        common = {"dest": dest, "default": self.default, "help": action.help}
        if action.nargs != 0:
            own_aliases = [each.removeprefix("--") for each in action.option_strings[1:] if each.startswith("--")]
            flags = [prefix + each for each in (flag, *own_aliases, *aliases)]
            add_argument(*flags, nargs=action.nargs, type=self._converter(), metavar=self.name.upper(), **common)
            return
        is_negatable = isinstance(action, argparse.BooleanOptionalAction)
        add_argument(prefix + flag, action=_Switch if is_negatable else "store_true", **common)
        if is_negatable:
            # A newer vLLM also pairs `--enable-x` with `--disable-x`.
            opposites = sorted({f"--no-{flag}", *getattr(action, "negative_option_strings", ())})
            flags = [prefix + each.removeprefix("--") for each in opposites]
            add_argument(*flags, action="store_false", **common | {"help": argparse.SUPPRESS})

    def _converter(self) -> Callable[[str], Any]:
        def value(text: str) -> Any:
            if text == self.default:
                return text  # argparse passes defaults through here too
            parsed = self.action.type(text) if callable(self.action.type) else text
            if self.action.choices is not None and parsed not in self.action.choices:
                raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(map(str, self.action.choices))}")
            if type(parsed) in _SCALARS:
                return parsed
            return json.loads(text) if text.lstrip().startswith("{") else text

        return value


@functools.cache
def engine_options() -> dict[str, EngineOption]:
    """Imports vLLM, which takes several seconds."""
    import vllm.platforms

    if on_cpu():
        from rollout_runtime.cpu.platform import TorchCpuPlatform

        vars(vllm.platforms)["_current_platform"] = TorchCpuPlatform()  # the parser's defaults need a device
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    actions = releases.make_server_parser(FlexibleArgumentParser())._actions
    options = [EngineOption(each) for each in actions if each.option_strings and each.dest not in _NOT_OPTIONS]
    return {option.name: option for option in options}


def parse_engine_arguments(arguments: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """Splits a command line into options for an `EngineConfig` and the arguments that are not the engine's."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for name, option in engine_options().items():
        option.add_to(parser.add_argument, PREFIX, name)
    not_given = object()
    try:
        parsed, rest = parser.parse_known_args(
            arguments, argparse.Namespace(**dict.fromkeys(engine_options(), not_given))
        )
    except argparse.ArgumentError as error:
        raise InvalidRequest(str(error)) from error
    refuse_unknown(rest, parser._option_string_actions)
    return {name: value for name, value in vars(parsed).items() if value is not not_given}, rest


def refuse_unknown(left_over: Sequence[str], known: Collection[str]) -> None:
    """A parser that tolerates the trainer's arguments would also swallow a wrong engine argument."""
    for argument in left_over:
        flag = argument.partition("=")[0]
        affirmed = re.sub("^--no-", "--", flag)
        if affirmed.startswith(_UNTRANSLATED_PREFIX):
            raise GapError("server-argument", f"{flag}, which no rule has translated,")
        if not affirmed.startswith(PREFIX):
            continue
        if flag.removeprefix(PREFIX).replace("-", "_") in RESERVED_OPTIONS:
            raise InvalidRequest(f"{flag} is set by the runtime. Take it out.")
        near = difflib.get_close_matches(flag, known, n=1, cutoff=0.8)
        fix = f"Did you mean {near[0]}?" if near else "See `vllm serve --help=all`."
        raise InvalidRequest(f"{flag} is not an argument of vLLM. {fix}")
