"""The part of recipes.py that runs in the fork, beside vLLM: `python recipe_parsing.py SCRATCH`.

An end-to-end test builds its arguments in Python, so that part of it is run, up to the point where it would train.
It cannot start a process, signal one, use the network or write outside SCRATCH.
"""

import argparse
import ast
import contextlib
import importlib
import io
import json
import os
import re
import runpy
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from rollout_runtime.compat.preflight import refuse_gaps
from rollout_runtime.gaps import GapError

SCRATCH = Path(sys.argv[1])
FORBIDDEN = re.compile(r"subprocess\.|socket\.(connect|bind|send|get)|os\.(system|exec|fork|posix_spawn|spawn|kill)")
CHANGES_A_PATH = re.compile(r"os\.(mkdir|remove|rename|rmdir|symlink|link|truncate|chmod)|shutil\.")
arguments: Any = importlib.import_module("vime.utils.arguments")
engine_arguments: Any = importlib.import_module("vime.backends.vllm_utils.arguments")
engines: Any = importlib.import_module("vime.backends.vllm_utils.vllm_engine")
deployments: Any = importlib.import_module("vime.backends.vllm_utils.vllm_config")
commands: Any = importlib.import_module("vime.utils.external_utils.command_utils")


class WouldTrain(BaseException):
    """Carries the trainer's arguments and environment."""


def guard(event: str, details: tuple[Any, ...]) -> None:
    writes = CHANGES_A_PATH.match(event) or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
    is_outside = (
        writes and isinstance(details[0], str | Path) and not Path(details[0]).resolve().is_relative_to(SCRATCH)
    )
    if FORBIDDEN.match(event) or is_outside:
        raise PermissionError(f"A recipe may not do {event} here.")


def flags_written_in(source: str) -> list[str]:
    """For a test that starts its cluster itself: the strings of its function for the trainer's arguments."""
    function = next(node for node in ast.parse(source).body if getattr(node, "name", "").endswith("train_args"))
    strings = [node for node in ast.walk(function) if isinstance(node, ast.JoinedStr | ast.Constant)]
    parts = {id(part) for node in strings for part in getattr(node, "values", ())}
    texts = [
        "".join(str(part.value) if isinstance(part, ast.Constant) else "\0" for part in getattr(node, "values", [node]))
        for node in strings
        if id(node) not in parts
    ]
    known = " ".join(text for text in texts if text.startswith("--"))
    return shlex.split(re.sub(r"--\S+ \S*\0\S*", "", known).replace("\0", "8"))  # without those that have a hole


def arguments_of_test(path: Path) -> tuple[list[str], dict[str, str]]:
    if "execute_train(" not in (source := path.read_text()):
        return flags_written_in(source), {}

    def train(train_args: str, *_: Any, extra_env_vars: dict[str, str] | None = None, **__: Any) -> None:
        raise WouldTrain(shlex.split(train_args), extra_env_vars or {})

    stand_ins = {"execute_train": train, "exec_command": lambda *_, **__: ""}
    stand_ins |= dict.fromkeys(("convert_checkpoint", "hf_download_dataset"), lambda *_, **__: None)
    proxies = dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), "")  # some tests delete them
    with (
        mock.patch.multiple(commands, **stand_ins),
        mock.patch.object(sys, "argv", [str(path)]),
        mock.patch.dict(os.environ, proxies),
    ):
        try:
            runpy.run_path(str(path), run_name="__main__")
        except WouldTrain as found:
            return found.args[0], found.args[1]
    raise LookupError("It never started the trainer.")


def server_groups(args: argparse.Namespace) -> list[Any]:
    if args.vllm_config:
        models = deployments.VllmConfig.from_yaml(args.vllm_config).models
    else:
        kinds = ("prefill", "decode") if args.prefill_num_servers else ("regular",)
        groups = [deployments.ServerGroupConfig(kind, args.rollout_num_gpus_per_engine) for kind in kinds]
        models = [deployments.ModelConfig("default", server_groups=groups)]
    for model in models:
        model.resolve(args)
    return [group for model in models for group in model.server_groups if group.worker_type != "placeholder"]


def server_commands(args: argparse.Namespace) -> Iterator[tuple[list[str], int]]:
    """For the first host of each group, the command that slime's own code leads to, and the GPUs that it sets aside."""
    args = argparse.Namespace(**{"seed": 1, "fp16": False} | vars(args))  # Megatron's
    args.hf_checkpoint = args.hf_checkpoint or "model"
    for group in server_groups(args):
        gpus = group.num_gpus_per_engine
        addresses = ("127.0.0.1:15000", 15001, "127.0.0.1", 15002)
        settings, _ = engines._compute_server_args(
            args, 0, *addresses, group.worker_type, 15003, 0, group.overrides, gpus
        )
        command = engines.ServerArgs(**settings).engine_config().command(15002)
        yield command[command.index("serve") :], gpus


def parse(words: list[str], environment: dict[str, str], servers: list[tuple[list[str], int]]) -> None:
    """In the order of slime's `parse_args`. A recipe that stops at a gap may still have `servers`."""
    with mock.patch.object(sys, "argv", ["train.py", *words]), mock.patch.dict(os.environ, environment):
        mode = arguments._pre_parse_mode()
        if mode.debug_train_only or mode.load_debug_rollout_data:
            return
        engine = engine_arguments.vllm_parse_args()
        parser = arguments.get_vime_extra_args_provider()(argparse.ArgumentParser(allow_abbrev=False))
        parser.add_argument("--expert-tensor-parallel-size", type=int, default=1)
        for action in parser._actions:
            action.required = False
        args = argparse.Namespace(**vars(parser.parse_known_args()[0]) | vars(engine))
        args.offload_rollout = args.colocate if args.offload_rollout is None else args.offload_rollout
        engine_arguments.validate_args(args)
        with contextlib.suppress(GapError):  # the next step names it
            servers += () if args.rollout_external_engine_addrs else server_commands(args)
        refuse_gaps(args, arguments.__file__)


def outcome_of(recipe: Path | list[str], servers: list[tuple[list[str], int]]) -> tuple[str, str]:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
        if isinstance(recipe, Path) and not recipe.exists():
            return "excluded", "A rule keeps it out of the fork."
        try:
            given = arguments_of_test(recipe) if isinstance(recipe, Path) else (recipe, {})
        except (Exception, SystemExit) as error:
            return "unread", repr(error)
        try:
            parse(*given, servers)
        except GapError as error:
            return f"gap {error.gap.id}", error.what
        except SystemExit:
            return "refused", errors.getvalue().splitlines()[-1]
        except Exception as error:
            return "fails", repr(error)
    return "passes", ""


def main() -> None:
    recipes = {path: words or Path(path) for path, words in json.loads((SCRATCH / "recipes.json").read_text()).items()}
    engines.accelerator.resolve_visible_device_id = int  # no GPU is at hand
    parse([], {}, [])  # vLLM looks at the machine while it loads
    sys.dont_write_bytecode = True
    sys.addaudithook(guard)
    servers: dict[str, list[tuple[list[str], int]]] = {path: [] for path in recipes}
    outcomes = {path: outcome_of(each, servers[path]) for path, each in recipes.items()}
    (SCRATCH / "outcomes.json").write_text(json.dumps(outcomes))
    (SCRATCH / "servers.json").write_text(json.dumps([(path, *each) for path in servers for each in servers[path]]))


if __name__ == "__main__":
    main()
