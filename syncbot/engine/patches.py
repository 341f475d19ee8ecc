"""Adds to a surface what the fork's engine patches define.

A patch shows only fragments of source, so this reads its added lines by pattern and errs towards accepting.
"""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from syncbot.engine.surface import Program, Setting, Surface

ROUTE_DEFINITION = re.compile(
    r"""(?:@\w+\.(?:get|post|put|delete|patch|route|api_route|websocket)|\.add_(?:get|post|put|delete|\w*route))"""
    r"""\(\s*(?:["'][A-Z*]+["'],\s*)?["'](/[^"']*)["']"""
)
_FLAG = re.compile(r"""["'](--\w[\w-]*)["']""")
_FIELD = re.compile(r"^ {4}([a-z]\w*): [^\n]*[^,\n]$", re.MULTILINE)
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_QUOTED_WORD = re.compile(r"""["']([\w.-]+)["']""")
_ANY_VALUE = Setting(takes="many", negatable=True)


def added_text(patch: str) -> Iterator[tuple[str, str]]:
    """Each file of a unified diff, with the lines that it adds."""
    for section in re.split(r"^\+\+\+ ", patch, flags=re.MULTILINE)[1:]:
        header, *lines = section.split("\n")
        yield header.partition("\t")[0].strip(), "\n".join(line[1:] for line in lines if line.startswith("+"))


def with_patches(surface: Surface, patches: Iterable[str]) -> Surface:
    for patch in patches:
        for path, added in added_text(patch):
            surface = _with_added(surface, _module_at(path, surface), added)
    return surface


def _module_at(path: str, surface: Surface) -> str | None:
    """The module of a patched file, whatever folders lead to its package."""
    parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
    starts = [index for index, part in enumerate(parts) if part in surface.modules]
    return ".".join(parts[starts[0] :]) if starts and path.endswith(".py") else None


def _with_added(surface: Surface, module: str | None, added: str) -> Surface:
    names = (surface.modules.get(module or "") or "").split()
    changed = {name: fields for name, fields in surface.configs.items() if name in names}
    new_fields = dict.fromkeys(_FIELD.findall(added), Setting())
    words = _QUOTED_WORD.findall(added)
    variables = _VARIABLE.findall(added)
    samples = any(fields.keys() == set(surface.sampling_fields) for fields in changed.values())
    programs = {}
    for name, program in surface.programs.items():
        holds_them = any(fields.keys() <= program.fields.keys() for fields in changed.values())
        programs[name] = _patched_program(program, added, new_fields if holds_them else {}, words if changed else [])
    return replace(
        surface,
        programs=programs,
        configs=surface.configs | {name: new_fields | _widen(fields, words) for name, fields in changed.items()},
        variables=(*surface.variables, *variables),
        unread_variables=tuple(name for name in surface.unread_variables if name not in variables),
        sampling_fields=tuple(dict.fromkeys([*surface.sampling_fields, *(new_fields if samples else ())])),
        modules=_with_module(surface.modules, module, added) if module else surface.modules,
    )


def _patched_program(program: Program, added: str, fields: dict[str, Setting], words: list[str]) -> Program:
    flags = [*_FLAG.findall(added), *(f"--{field.replace('_', '-')}" for field in fields)]
    return replace(
        program,
        flags=dict.fromkeys(flags, _ANY_VALUE) | _widen(program.flags, words),
        fields=fields | _widen(program.fields, words),
        routes=(*program.routes, *ROUTE_DEFINITION.findall(added)),
    )


def _widen(settings: dict[str, Setting], words: list[str]) -> dict[str, Setting]:
    """A word that a patch adds to a config's module may be a new choice of any setting."""
    return {
        name: replace(setting, patched_choices=(*setting.patched_choices, *words)) if setting.choices else setting
        for name, setting in settings.items()
    }


def _with_module(modules: dict[str, str | None], module: str, added: str) -> dict[str, str | None]:
    parts = module.split(".")
    packages: dict[str, str | None] = {".".join(parts[:depth]): "" for depth in range(1, len(parts) + 1)}
    modules = packages | modules
    if (names := modules[module]) is not None:
        modules[module] = " ".join([names, *_NAME.findall(added)])
    return modules
