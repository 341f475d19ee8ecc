"""Record the flags of SGLang's server from its wheel: `python sglang_probe.py WHEEL FOLDER`.

Get the wheel with `pip download --no-deps sglang==RELEASE`. Its source is read, never imported or run.
The surface has names, aliases, arity and choices. It is what the flag rules are held against.
"""

import ast
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from syncbot.engine.library import snapshot_name
from syncbot.engine.surface import Program, Setting, Surface, write_surface

ARGUMENTS = "sglang/srt/server_args.py"
# Where the lists of choices are written.
SOURCES = (
    ARGUMENTS,
    "sglang/srt/utils/common.py",
    "sglang/srt/model_executor/cuda_graph_config.py",
    "sglang/srt/parser/reasoning_parser.py",
    "sglang/srt/function_call/function_call_parser.py",
    "sglang/jit_kernel/kv_canary/consts.py",
)
SWITCH_ACTIONS = ("store_true", "BooleanOptionalAction", "DeprecatedAction", "StoreTrueAction", "StoreConstAction")

Keywords = dict[str, ast.expr]


class Source:
    def __init__(self, wheel: zipfile.ZipFile) -> None:
        nodes = [node for path in reversed(SOURCES) for node in ast.walk(ast.parse(wheel.read(path)))]
        self.classes = {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}
        self._values = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
        self._values |= {
            ast.unparse(node.target): node.value for node in nodes if isinstance(node, ast.AnnAssign) and node.value
        }

    def texts(self, node: ast.expr | None) -> list[str]:
        """The items of an expression that lists choices or aliases."""
        match node:
            case None:
                return []
            case ast.Constant(value):
                return [str(value)]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.Dict(items):
                return [text for item in items for text in self.texts(item)]
            case ast.BinOp(left, ast.Add(), right):
                return self.texts(left) + self.texts(right)
            case ast.Call(ast.Name("list"), [inner]) | ast.Call(ast.Attribute(inner, "keys")):
                return self.texts(inner)
            case ast.Name(name) | ast.Attribute(_, name):
                return self.texts(self._values[name])
            case ast.ListComp(_, [ast.comprehension(_, ast.Name(enum))]):
                members = (each for each in self.classes[enum].body if isinstance(each, ast.Assign))
                return [ast.unparse(member.targets[0]).lower() for member in members]
        raise ValueError(f"Cannot read the choices `{ast.unparse(node)}`.")

    def setting(self, keywords: Keywords, annotation: str = "") -> Setting:
        """By the same steps as SGLang's `add_cli_args_from_dataclass`."""
        action = ast.unparse(keywords["action"]).strip("'") if "action" in keywords else ""
        nargs = self.texts(keywords.get("nargs"))
        kind = annotation.removeprefix("Optional[").removesuffix("]") if "Optional" in annotation[:8] else annotation
        choices = self.texts(keywords.get("choices"))
        if kind.startswith("Literal[") and not choices:
            choices = [str(each) for each in ast.literal_eval(kind.removeprefix("Literal"))]
        if kind == "bool" or action.endswith(SWITCH_ACTIONS):
            return Setting(takes="nothing", negatable=action.endswith("BooleanOptionalAction"))
        is_a_list = kind.startswith("List[") and "type_parser" not in keywords
        has_many = is_a_list or nargs in (["*"], ["+"]) or "action_kwargs" in keywords
        return Setting(
            takes="many" if has_many else "optional" if nargs else "one",
            choices=tuple(sorted(choices)),
            number=(kind or ast.unparse(keywords.get("type", ast.Constant("")))) in ("int", "float"),
        )

    def declarations(self) -> Iterator[tuple[str | None, list[str], Setting]]:
        """Each field of `ServerArgs` with its flags, and each flag that is added by hand."""
        for node in ast.walk(self.classes["ServerArgs"]):
            match node:
                case ast.AnnAssign(ast.Name(field), ast.Subscript(ast.Name("A"), ast.Tuple([kind, details]))):
                    keywords = _keywords(details)
                    first = self.texts(keywords.get("cli_name")) or [_flag(field)]
                    flags = [] if "no_cli" in keywords else first + self.texts(keywords.get("aliases"))
                    yield field, flags, self.setting(keywords, ast.unparse(kind))
                case ast.AnnAssign(ast.Name(field)) if node in self.classes["ServerArgs"].body:
                    yield field, [], Setting()
                case ast.Call(ast.Attribute(_, "add_argument"), flags_given):
                    yield None, self.texts(ast.List(flags_given)), self.setting(_keywords(node))


def _keywords(call: ast.expr) -> Keywords:
    return {each.arg: each.value for each in getattr(call, "keywords", ())}


def _flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def read_server(wheel: zipfile.ZipFile, release: str) -> Program:
    flags: dict[str, Setting] = {}
    fields: dict[str, Setting] = {}
    for field, names, setting in Source(wheel).declarations():
        flags |= {name: replace(setting, alias_of=names[0] if name != names[0] else None) for name in names}
        if field:
            fields[field] = setting
    fields |= {field: flags[_flag(field)] for field in fields if _flag(field) in flags}
    return Program(release, flags, fields)


def main(wheel_path: Path, folder: Path) -> None:
    release = wheel_path.name.split("-")[1]
    with zipfile.ZipFile(wheel_path) as wheel:
        surface = Surface(1, "sglang", release, {"server": read_server(wheel, release)})
    write_surface(surface, folder / snapshot_name("sglang", release))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
