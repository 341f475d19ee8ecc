"""Tries vime's uses of vLLM in the vLLM that this interpreter has: `python upgrade_probe.py CHECKOUT BREAKS OUT`.

`upgrade.py` runs it. It shares no code with syncbot. It serves nothing, and refuses every connection.
"""

import ast
import contextlib
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import inspect
import json
import pkgutil
import re
import socket
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

Trial = tuple[str, int, str, Callable[[], object]]
SENTINEL = "a-value-to-look-for"


class NotTriedError(Exception):
    """The trial rests on another one, which fails."""


def refuse_the_network(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.sendto") and arguments[0].family != socket.AF_UNIX:
        raise OSError("the probe makes no connections")


class TrainerStubs(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Stands in for the trainer's packages, which need a GPU."""

    def find_spec(self, name: str, *_: object) -> Any:
        is_stubbed = name.partition(".")[0] in (
            "megatron",
            "triton",
            "mbridge",
            "wandb",
            "pylatexenc",
            "qwen_vl_utils",
            "pandas",
        )
        is_the_forks = not any("/vllm/" in each.filename for each in traceback.extract_stack())
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if is_stubbed and is_the_forks else None

    def create_module(self, spec: Any) -> Any:
        return mock.MagicMock(__path__=[], __spec__=spec)

    def exec_module(self, module: Any) -> None:
        pass


def find(name: str, *modules: str) -> Any:
    for module in modules:
        with contextlib.suppress(ImportError):
            return getattr(importlib.import_module(f"vllm.entrypoints.{module}"), name)
    raise LookupError(name)


def server_parser() -> Any:
    from vllm.utils.argparse_utils import FlexibleArgumentParser

    return find("make_arg_parser", "openai.cli_args", "common.cli_args", "launchers.cli_args")(FlexibleArgumentParser())


def python_trials(root: Path, path: str) -> Iterator[Trial]:
    """Each imported name, each attribute of one, each call of those, and the import of the module itself."""
    tree = ast.parse((root / path).read_text())
    imported = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                dotted = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                if dotted.startswith("vllm.") and not getattr(node, "level", 0):
                    imported[alias.asname or alias.name] = dotted
                    yield path, alias.lineno, dotted, lambda dotted=dotted: pkgutil.resolve_name(dotted)
    for node in ast.walk(tree):
        named = node.func if isinstance(node, ast.Call) else node
        head, dot, rest = (
            ast.unparse(named).partition(".") if isinstance(named, ast.Attribute | ast.Name) else ("",) * 3
        )
        if head in imported and "(" not in rest and (rest or node is not named):
            dotted = imported[head] + dot + rest
            yield path, node.lineno, dotted, lambda parts=(imported[head], dotted, node): use(*parts)
        if isinstance(node, ast.Constant) and re.fullmatch(r"vllm(\.\w+)+", str(node.value)):
            yield path, node.lineno, node.value, lambda dotted=node.value: pkgutil.resolve_name(dotted)
    if imported and not path.startswith("tests/"):
        yield path, 0, "the module", lambda: importlib.import_module(path.removesuffix(".py").replace("/", "."))


def use(imported: str, dotted: str, node: ast.AST) -> None:
    """If the import fails, that is a trial of its own."""
    try:
        pkgutil.resolve_name(imported)
    except (ImportError, AttributeError, OSError):
        raise NotTriedError from None
    found = pkgutil.resolve_name(dotted)
    if isinstance(node, ast.Call):
        inspect.signature(found).bind_partial(*node.args, **{each.arg: 0 for each in node.keywords if each.arg})


def text_trials(path: str, text: str, parser: Any, read: set[str]) -> Iterator[Trial]:
    """Each prefixed flag with its value, and each variable."""

    def parse(flag: str, value: str | None) -> None:
        action = parser._option_string_actions[flag]
        if value and action.nargs != 0:
            parser._get_values(action, [value])

    for number, line in enumerate(text.split("\n"), 1):
        for match in re.finditer(r"""--vllm-([\w-]+)(?:[ =]+(?:'(\{.*\})'|(\w[\w.-]*)))?""", line):
            yield path, number, f"--vllm-{match[1]}", lambda it=match: parse(f"--{it[1]}", it[2] or it[3])
        for name in re.findall(r"\bVLLM_\w+", line):
            yield path, number, name, lambda name=name: dict.fromkeys(read, 0)[name]


def variables_read() -> set[str]:
    """Those that a module other than the list of declarations names."""
    folder = Path(importlib.import_module("vllm").__file__ or "").parent
    texts = (path.read_text() for path in folder.rglob("*.py") if path != folder / "envs.py")
    return {name for text in texts for name in re.findall(r"\bVLLM_\w+", text)}


def build_app(parser: Any, **settings: object) -> Any:
    arguments = parser.parse_args([])
    vars(arguments).update(settings)
    app = find("build_app", "launchers.app", "openai.api_server")(arguments, ("generate",))
    app.state.engine_client = mock.AsyncMock()
    return app


def field_trial(app: Any, message: str, key: str) -> None:
    """A key of a request must reach the engine's client, or its transfer back end. One of a reply must be declared."""
    from starlette.testclient import TestClient

    route = re.findall(r"`(/[^`]*)`", message)[0]
    if "a reply" in message:
        reply = find("ChatCompletionResponse", "openai.chat_completion.protocol")
        assert "chat" in route, "the probe knows no other reply"
        assert f'"{key}"' in json.dumps(reply.model_json_schema())
    elif "under `update_info`" in message:
        info = importlib.import_module("vllm.distributed.weight_transfer.nccl_engine").NCCLWeightTransferUpdateInfo
        info(names=[], dtype_names=[], shapes=[], **{key: True})
    else:
        TestClient(app).post(route, json={key: SENTINEL})
        assert SENTINEL in str(app.state.engine_client.mock_calls), "it does not reach the engine"


def route_trial(app: Any, route: str) -> None:
    """The request is empty, so any other complaint comes from the route's own code."""
    from starlette.testclient import TestClient

    status = TestClient(app, raise_server_exceptions=False).post(route, json={}).status_code
    assert status not in (403, 404), status


def build_the_forks_parser(breaks: list[dict[str, Any]]) -> None:
    """With each moved module under its old name, to see what lies behind the imports that are reported."""
    for each in breaks:
        if each["kind"] == "import" and each["successor"] and each["path"].startswith("vime/"):
            with contextlib.suppress(ImportError):
                home = importlib.import_module(each["successor"].rpartition(".")[0])
                sys.modules.setdefault(each["subject"].rpartition(".")[0], home)
    with mock.patch.object(sys, "argv", ["train.py"]):
        importlib.import_module("vime.backends.vllm_utils.arguments").vllm_parse_args()
    importlib.import_module("vime.backends.vllm_utils.vllm_engine")._vllm_server_field_names()


def trials(root: Path, breaks: list[dict[str, Any]]) -> Iterator[Trial]:
    parser, read = server_parser(), variables_read()
    for file in sorted(root.rglob("*")):
        path = file.relative_to(root).as_posix()
        if file.suffix in (".py", ".sh", ".md", ".yaml", ".yml") and not path.startswith((".git/", ".syncbot/")):
            yield from text_trials(path, file.read_text(errors="replace"), parser, read)
            yield from python_trials(root, path) if file.suffix == ".py" else ()
    yield "vime/backends/vllm_utils/arguments.py", 0, "its parser", lambda: build_the_forks_parser(breaks)
    app = build_app(parser)
    # vime parses the server's flags in the trainer, where development mode does not switch this on.
    as_vime_starts_it = build_app(parser, enable_scale_out=False)
    for each in breaks:
        if each["kind"] == "route":
            yield each["path"], each["line"], each["subject"], partial(route_trial, as_vime_starts_it, each["subject"])
        if each["kind"].endswith("-field"):
            yield (
                each["path"],
                each["line"],
                each["subject"],
                lambda it=each: field_trial(app, it["message"], it["subject"]),
            )


def main(root: Path, breaks: Path, out: Path) -> None:
    sys.addaudithook(refuse_the_network)
    import vllm.platforms
    from vllm.platforms.cpu import CpuPlatform

    vllm.platforms._current_platform = CpuPlatform()
    sys.path.insert(0, str(root))
    results = []
    planned = list(trials(root, json.loads(breaks.read_text())))
    for path, line, subject, trial in sorted(planned, key=lambda each: each[1] == 0):
        if line == 0 and not isinstance(sys.meta_path[-1], TrainerStubs):
            sys.meta_path.append(TrainerStubs())
        result = {"path": path, "line": line, "subject": subject, "failure": None}
        try:
            trial()
        except NotTriedError:
            continue
        except Exception as error:
            inside = [each for each in traceback.extract_tb(error.__traceback__) if each.filename.startswith(str(root))]
            result["failure"] = f"{type(error).__name__}: {error}"
            result["at"] = (
                [str(Path(inside[-1].filename).relative_to(root)), inside[-1].lineno] if inside else [path, line]
            )
        results.append(result)
    out.write_text(json.dumps(results))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
