"""Describe the installed vLLM and vllm-router as JSON: `python vllm_probe.py OUT`.

`syncbot engine snapshot` runs this in the engine's own interpreter, so it imports nothing from syncbot.
It needs no GPU and no model.
"""

import argparse
import contextlib
import dataclasses
import enum
import http.client
import importlib
import importlib.metadata
import importlib.util
import json
import re
import socket
import subprocess
import sys
import time
import types
import typing
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

LOOPBACK = "127.0.0.1"
ROUTER_START_SECONDS = 60
TAKES_BY_NARGS = {None: "one", 0: "nothing", "?": "optional"}
# Newer releases type these as some words or any text, because a plugin can register more. Other text is still refused.
PLUGGABLE_FIELDS = {"communicator", "indexer_kv_dtype", "kv_cache_dtype", "method", "moe_backend", "policy"}
# The router is compiled and cannot list its routes. These and the server's are put to a running one.
ROUTER_ROUTE_CANDIDATES = [
    "/add_worker",
    "/flush_cache",
    "/generate",
    "/get_loads",
    "/get_model_info",
    "/get_server_info",
    "/health_generate",
    "/list_workers",
    "/finish_session",
    "/liveness",
    "/readiness",
    "/remove_worker",
    "/rerank",
    "/scheduling/diagnostics",
    "/v1/responses/{id}/input",
    "/workers",
    "/workers/{url}",
]


def find(name: str, *modules: str) -> Any:
    """`name` from the first of these modules that has it: vLLM moves its entry points between releases."""
    for module in modules:
        with contextlib.suppress(ModuleNotFoundError, AttributeError):
            return getattr(importlib.import_module(module), name)
    raise ImportError(f"{name} is in none of {', '.join(modules)}")


def package_folder(name: str) -> Path | None:
    spec = importlib.util.find_spec(name)
    return Path(spec.origin).parent if spec and spec.origin else None


def alternatives(annotation: Any) -> Iterator[Any]:
    """The members of a union, without `Annotated` wrappers and None."""
    origin = typing.get_origin(annotation)
    if origin is typing.Annotated:
        yield from alternatives(typing.get_args(annotation)[0])
    elif origin in (typing.Union, types.UnionType):
        for member in typing.get_args(annotation):
            yield from alternatives(member)
    elif annotation is not type(None):
        yield annotation


class Configs:
    """Collects the fields of config classes, and of every config class that they hold."""

    def __init__(self) -> None:
        self.fields: dict[str, dict[str, Json]] = {}

    def add(self, config: Any) -> dict[str, Json]:
        if config.__name__ not in self.fields:
            described = self.fields[config.__name__] = {}
            for field in dataclasses.fields(config):
                if field.init and not field.name.startswith("_"):
                    described[field.name] = self.describe(field.type, field.name in PLUGGABLE_FIELDS)
        return self.fields[config.__name__]

    def describe(self, annotation: Any, pluggable: bool = False) -> Json:
        members = list(alternatives(annotation))
        words = [member for member in members if typing.get_origin(member) is typing.Literal]
        for member in members:
            if isinstance(member, type) and dataclasses.is_dataclass(member):
                self.add(member)
                return {"config": member.__name__}
            if isinstance(member, enum.EnumMeta):
                return {"choices": enum_spellings(member), "any_case": True}
        choices = sorted({str(value) for member in words for value in typing.get_args(member)})
        if words and words == members:
            return {"choices": choices}
        if words and pluggable:
            return {"choices": choices, "extensible": True}
        if members in ([int], [float]):
            return {"number": True}
        return {}


def enum_spellings(members: Any) -> list[str]:
    """vLLM looks enums up by name, or by value where that is a number or a word. Back ends also take `auto`."""
    spellings = set(members.__members__)
    spellings |= {str(member.value) for member in members if re.fullmatch(r"\w+", str(member.value))}
    if members.__name__ == "AttentionBackendEnum":
        spellings.add("auto")
    return sorted(spellings)


def describe_flags(parser: argparse.ArgumentParser, fields: dict[str, Json]) -> dict[str, Json]:
    flags = {}
    for action in parser._actions:
        flag = dict(fields.get(action.dest, {}))
        flag["takes"] = TAKES_BY_NARGS.get(action.nargs, "many")
        if action.choices:
            flag["choices"] = sorted(str(choice) for choice in action.choices)
        negatable = isinstance(action, argparse.BooleanOptionalAction)
        if negatable:
            flag["negatable"] = True
        names = [name for name in action.option_strings if not (negatable and name.startswith("--no-"))]
        # `--disable-x` beside `--enable-x` is its opposite, so neither is an alias of the other.
        opposites = [name for name in names if name in getattr(action, "negative_option_strings", ())]
        flags |= {name: {"takes": "nothing"} for name in opposites}
        names = [name for name in names if name not in opposites]
        for name in names:
            main = max(names, key=lambda each: (each == "--" + action.dest.replace("_", "-"), len(each)))
            flags[name] = dict(flag) if name == main else {**flag, "alias_of": main}
    return flags


def mark_standalone(flags: dict[str, Json], embedded: argparse.ArgumentParser, prefix: str = "--") -> None:
    """Mark the flags that a program which embeds the parser under `prefix` does not get."""
    for name, flag in flags.items():
        main = flag.get("alias_of", name)
        if main == "--help" or prefix + main.removeprefix("--") not in embedded._option_string_actions:
            flag["standalone_only"] = True


def registered_choices() -> dict[str, Json]:
    """Fields typed as text whose values are looked up in a registry, to which plugins can add."""
    from vllm.model_executor.layers.quantization import QUANTIZATION_METHODS
    from vllm.reasoning import ReasoningParserManager
    from vllm.tool_parsers import ToolParserManager

    registries = {
        "quantization": QUANTIZATION_METHODS,
        "reasoning_parser": ReasoningParserManager.list_registered(),
        "tool_call_parser": ToolParserManager.list_registered(),
    }
    return {field: {"choices": sorted(names), "extensible": True} for field, names in registries.items()}


def server_routes(parser: argparse.ArgumentParser) -> list[str]:
    """The routes that are mounted with every task and optional feature on. The app is built but never served."""
    from vllm.tasks import SupportedTask

    build_app = find("build_app", "vllm.entrypoints.launchers.app", "vllm.entrypoints.openai.api_server")
    args = parser.parse_args(["--profiler-config", '{"profiler": "cuda"}'])
    for feature in ("enable_scale_out", "enable_fault_tolerance", "enable_tokenizer_info_endpoint"):
        setattr(args, feature, True)
    embedding_model = types.SimpleNamespace(get_pooling_task=lambda tasks: "embed", enable_sleep_mode=True)
    app = build_app(args, typing.get_args(SupportedTask), embedding_model)
    served = [route for route in app.routes if "disabled" not in getattr(route, "tags", ())]  # those only refuse
    return sorted({route.path for route in served if getattr(route, "path", "")} | set(app.openapi()["paths"]))


def describe_server(configs: Configs) -> Json:
    from vllm.config import SpeculativeConfig
    from vllm.engine.arg_utils import AsyncEngineArgs
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    homes = [f"vllm.entrypoints.{package}.cli_args" for package in ("openai", "launchers", "common")]
    frontend_args = find("FrontendArgs", *homes)
    parser = find("make_arg_parser", *homes)(FlexibleArgumentParser())
    fields = configs.add(frontend_args) | configs.add(AsyncEngineArgs) | registered_choices()
    # Typed as a plain dict, and turned into the config class only when the engine starts.
    fields["speculative_config"] = configs.describe(SpeculativeConfig)
    flags = describe_flags(parser, fields)
    if flags.get("--spec-method") == {"takes": "one"}:  # It fills this field.
        flags["--spec-method"] |= configs.fields["SpeculativeConfig"]["method"]
    if "--mm-processor-device" in flags:
        flags["--mm-processor-device"].pop("choices", None)  # They depend on the machine.
    mark_standalone(flags, AsyncEngineArgs.add_cli_args(frontend_args.add_cli_args(FlexibleArgumentParser())))
    return {
        "release": importlib.metadata.version("vllm"),
        "flags": flags,
        "fields": {action.dest: {} for action in parser._actions if action.dest != "help"} | fields,
        "routes": server_routes(parser),
    }


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def is_mounted(port: int, route: str) -> bool:
    """A mounted route refuses a method that no route takes, and says which it allows."""
    with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, timeout=10)) as connection:
        connection.request("PATCH", re.sub(r"\{[^}]*\}", "x", route))
        response = connection.getresponse()
        return response.status == http.HTTPStatus.METHOD_NOT_ALLOWED and response.getheader("allow") is not None


@contextlib.contextmanager
def running_router() -> Iterator[int]:
    """The port of a router without workers, on loopback."""
    port = free_port()
    command = [sys.executable, "-m", "vllm_router.launch_router", "--host", LOOPBACK, "--port", str(port)]
    command += ["--prometheus-host", LOOPBACK, "--prometheus-port", str(free_port())]
    with subprocess.Popen(command, stdout=sys.stderr) as router:
        try:
            deadline = time.monotonic() + ROUTER_START_SECONDS
            while not is_listening(port):
                if router.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("vllm-router did not start")
                time.sleep(0.2)
            yield port
        finally:
            router.kill()


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0


def describe_router(configs: Configs, routes_of_server: list[str]) -> Json:
    from vllm_router.router_args import RouterArgs

    parser, embedded = argparse.ArgumentParser(), argparse.ArgumentParser()
    RouterArgs.add_cli_args(parser)
    RouterArgs.add_cli_args(embedded, use_router_prefix=True, exclude_host_port=True)
    fields = configs.add(RouterArgs)
    flags = describe_flags(parser, fields)
    mark_standalone(flags, embedded, "--router-")
    with running_router() as port:
        routes = sorted(route for route in {*ROUTER_ROUTE_CANDIDATES, *routes_of_server} if is_mounted(port, route))
    return {"release": importlib.metadata.version("vllm-router"), "flags": flags, "fields": fields, "routes": routes}


def describe_variables(folder: Path) -> Json:
    """Variables that vLLM declares or reads directly, and the declared ones that no Python module uses."""
    from vllm.envs import environment_variables

    reads = re.compile(r"""(?:getenv\(|environ\.get\(|environ\[)\s*["']([A-Z]\w+)["']""")
    quoted = re.compile(r"""["'](VLLM_[A-Z0-9_]*[A-Z0-9])["']""")
    declarations = (folder / "envs.py").read_text(encoding="utf-8")
    read_by_declarations = Counter(reads.findall(declarations))
    variables = {*environment_variables, *read_by_declarations}
    used = {name for name, count in read_by_declarations.items() if count > 1}
    # The first section is for setup.py, which is not in the wheel.
    used.update(quoted.findall(declarations.partition("Runtime Env Vars")[0]))
    for path in folder.rglob("*.py"):
        if path != folder / "envs.py":
            source = path.read_text(encoding="utf-8", errors="replace")
            variables.update(reads.findall(source), quoted.findall(source))
            used.update(re.findall(r"\b[A-Z][A-Z0-9_]+\b", source))
    unread = {name for name in environment_variables if name.startswith("VLLM_")} - used
    return {"variables": sorted(variables), "unread_variables": sorted(unread)}


def describe_installation() -> Json:
    import vllm.platforms
    from vllm.platforms.cpu import CpuPlatform

    # Building the parser asks for the device, and the CUDA wheel finds none on a laptop.
    vllm.platforms._current_platform = CpuPlatform()
    from vllm.sampling_params import SamplingParams

    packages = {name: folder for name in ("vllm", "vllm_router") if (folder := package_folder(name))}
    configs = Configs()
    programs = {"server": describe_server(configs)}
    if "vllm_router" in packages:
        programs["router"] = describe_router(configs, programs["server"]["routes"])
    sampling_fields = sorted(name for name in SamplingParams.__struct_fields__ if not name.startswith("_"))
    configs.fields["SamplingParams"] = {name: {} for name in sampling_fields}
    surface = {
        "version": 1,
        "engine": "vllm",
        "release": programs["server"]["release"],
        "programs": programs,
        "configs": configs.fields,
        "sampling_fields": sampling_fields,
        **describe_variables(packages["vllm"]),
    }
    return {"surface": surface, "packages": {name: str(folder) for name, folder in packages.items()}}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(describe_installation()), encoding="utf-8")
