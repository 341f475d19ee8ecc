"""Describes what scripts and forks rely on in the syncbot that is imported: for the recorder, a release."""

import ast
import inspect
import pkgutil
import runpy
from enum import EnumType
from typing import get_args, get_type_hints

import typer

from syncbot import cli


def commands(command=None, name="syncbot"):
    """The options and arguments of each command, by its words."""
    command = command or typer.main.get_command(cli.app)
    options = [each for each in command.params if each.param_type_name == "option"]
    hints = get_type_hints(inspect.unwrap(command.callback)) if command.callback else {}
    found = {
        name: {
            "arguments": [_parameter(each, hints) for each in command.params if each not in options],
            "options": {
                flag: _parameter(each, hints) for each in options for flag in (*each.opts, *each.secondary_opts)
            },
        }
    }
    context = typer.Context(command)
    for word in command.list_commands(context) if hasattr(command, "list_commands") else ():
        found |= commands(command.get_command(context, word), f"{name} {word}")
    return found


def _parameter(parameter, hints):
    is_switch = getattr(parameter, "is_flag", False)
    described = {
        "takes": "nothing" if is_switch else "many" if parameter.multiple or parameter.nargs == -1 else "one",
        "required": parameter.required,
        "choices": list(_allowed(hints.get(parameter.name))),
        "default": None if is_switch or parameter.default is None else str(parameter.default),
    }
    return {key: value for key, value in described.items() if value}


def _allowed(annotation):
    if isinstance(annotation, EnumType):
        yield from (member.value for member in annotation)
    for inner in get_args(annotation):
        yield from [inner] if isinstance(inner, str) else _allowed(inner)


def definitions(schema):
    """For each of a JSON Schema's `$defs` and each of its keys: whether it is required, its choices and its default."""
    return {
        name: {
            key: ({"required": True} if key in definition.get("required", ()) else {})
            | ({"choices": choices} if (choices := sorted(_choices(field))) else {})
            | ({"default": field["default"]} if field.get("default") not in (None, [], {}) else {})
            for key, field in definition["properties"].items()
        }
        for name, definition in schema["$defs"].items()
    }


def _choices(field):
    yield from (choice for choice in field.get("enum", ()) if choice is not None)
    for inner in (*field.get("anyOf", ()), *(field[key] for key in ("items", "propertyNames") if key in field)):
        yield from _choices(inner)


def parameters(dotted):
    """The name, kind and default of each parameter of a Python callable."""
    return [
        {"name": each.name, "kind": each.kind.name}
        | ({} if each.default is each.empty else {"default": repr(each.default)})
        for each in inspect.signature(pkgutil.resolve_name(dotted)).parameters.values()
    ]


def module_source(folder, dotted):
    """The syntax tree of a module of the runtime, or None. Importing it would take vLLM, torch and Ray."""
    path = folder.joinpath(*dotted.split("."))
    file = next(filter(lambda file: file.is_file(), (path.with_suffix(".py"), path / "__init__.py")), None)
    return file and ast.parse(file.read_bytes())


def bound_names(module, *, imported=True):
    """The names that a module binds whenever it is run."""
    names = set()
    for node in module.body:
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.Assign() | ast.AnnAssign():
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                names |= {each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)}
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases) if imported:
                names |= {alias.asname or alias.name for alias in aliases}
    return names


def runtime_exports(folder):
    """The module in which `rollout_runtime` looks for each name of its `__all__`."""
    package = runpy.run_path(folder / "rollout_runtime/__init__.py")
    return {name: f"rollout_runtime.{package['_MODULES'][name]}" for name in package["__all__"]}
