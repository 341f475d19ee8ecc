"""The flags that the fork's own command line has: its parsers' and, under a prefix, the engine's."""

import ast
import re
from typing import Any

from syncbot.audit.context import Context
from syncbot.audit.engine.context import EngineContext
from syncbot.audit.python.project import is_test
from syncbot.engine.config import ProgramConfig
from syncbot.engine.flags import FlagTable
from syncbot.engine.surface import Setting
from syncbot.text.python.bindings import shorthands
from syncbot.text.python.summary import ParserOption
from syncbot.text.python.syntax import chain, last_name, option, string
from syncbot.text.python.tokens import CodeMap, tokens
from syncbot.text.source import SourceFile

_SHELL_OPTION = re.compile(r"(--[\w-]+)(?:=\*)?(?:\|[\w-]+)*\)\s*(?:$|\w+=|shift)", re.MULTILINE)
_DEFINES = re.compile(r"""(?:arg|option)\w*\(\s*(?:\w+,\s*)?["']-""")
_NAMES_OR_NONE: Any = set[str] | None


def defined_flags(file: SourceFile) -> dict[str, Setting]:
    """The options that a file defines."""
    if file.language == "shell":
        return dict.fromkeys(_SHELL_OPTION.findall(file.text), Setting(takes="many"))
    if file.syntax is None:
        quoted = re.findall(r"""add_argument\(\s*["'](--[\w-]+)""", file.text)
        return dict.fromkeys(quoted, Setting(takes="many", negatable=True))
    calls = (node for node in ast.walk(file.syntax) if isinstance(node, ast.Call))
    return {flag: _setting(call) for call in calls if (found := option(call)) for flag in found.flags}


def _setting(call: ast.Call) -> Setting:
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    listed = [string(each) for each in getattr(keywords.get("choices"), "elts", [])]
    is_plain = last_name(call.func) == "add_argument" and keywords.keys().isdisjoint({"action", "nargs", None})
    return Setting(
        takes="one" if is_plain else "many",
        choices=() if None in listed else tuple(filter(None, listed)),
        negatable="action" in keywords and last_name(keywords["action"]) == "BooleanOptionalAction",
    )


def flags_defined_in(context: Context, file: SourceFile) -> dict[str, Setting]:
    return context.cached(file, _likely_flags, dict[str, Setting])


def _likely_flags(file: SourceFile) -> dict[str, Setting]:
    """`defined_flags`, without parsing a file that shows no sign of one."""
    may_define = "case " in file.text if file.language == "shell" else _DEFINES.search(file.text)
    return defined_flags(file) if may_define else {}


def fork_flags(engine: EngineContext) -> FlagTable:
    """Everything under the programs' prefixes, without what tests define. Use `engine.shared(fork_flags)`."""
    prefixes = [config.flag_prefix[1:] for _, config, _ in engine.programs() if config.flag_prefix]
    table = FlagTable()
    for file in engine.context.fork.written_in("python", "shell"):
        if not is_test(file.path) and any(prefix in file.text for prefix in prefixes):
            for name, setting in flags_defined_in(engine.context, file).items():
                table.add(name, setting)
    for _, config, program in engine.programs():
        for name in config.own_flags:
            table.add(name, Setting(takes="many"))
        if config.flag_prefix:
            table.embed(program.flags, config.flag_prefix, withheld_fields(engine.context, config))
    return table


def embedded_flags(engine: EngineContext, program: str) -> FlagTable:
    """The flags that one program adds to the fork's command line."""
    config, table = engine.config.programs[program], FlagTable()
    if config.flag_prefix:
        table.embed(engine.surface.programs[program].flags, config.flag_prefix, withheld_fields(engine.context, config))
    return table


def embedded_definitions(file: SourceFile, *commands: str) -> list[ParserOption]:
    """The options that a file defines on a parser which it also hands to the package that starts the program."""
    packages = {command.partition(".")[0] for command in commands if "." in command}
    if file.syntax is None or "conflict_handler" in file.text:
        return []
    imported = {local: dotted for local, (dotted, _) in shorthands(file.syntax).items()}
    calls = [node for node in ast.walk(file.syntax) if isinstance(node, ast.Call)]
    handed: set[str] = set()
    for call in calls:
        root, _ = chain(call.func)
        if isinstance(root, ast.Name) and imported.get(root.id, root.id).partition(".")[0] in packages:
            handed.update(map(ast.unparse, [*call.args[:1], *(keyword.value for keyword in call.keywords)]))
    for node in ast.walk(file.syntax):
        match node:
            case ast.Assign(targets=[group], value=ast.Call(func=ast.Attribute(value=parser, attr=method))):
                if method.endswith("_group") and ast.unparse(parser) in handed:
                    handed.add(ast.unparse(group))
    options = ((call.func, option(call)) for call in calls if isinstance(call.func, ast.Attribute))
    return [found for method, found in options if found and ast.unparse(method.value) in handed]


def withheld_fields(context: Context, config: ProgramConfig) -> set[str]:
    """The fork's own list where it has one, so that the config cannot fall behind it."""
    for name in config.withheld_lists:
        for file in context.fork.written_in("python"):
            if name in file.text and not is_test(file.path):
                listed: set[str] | None = context.derived(_listed, _NAMES_OR_NONE, file, name)
                if listed is not None:
                    return listed
    return set(config.withheld)


def _listed(file: SourceFile, name: str) -> set[str] | None:
    """The strings in the first brackets assigned to a name. The file may be in conflict, so it is not parsed."""
    text = file.text
    assignments = re.finditer(rf"(?m)^[ \t]*{re.escape(name)}(?::[^=\n]+)? = \w*(?=[(\[{{])", text)
    start = next((each.end() for each in assignments if CodeMap(text).is_code(each.end())), None)
    if start is None:
        return None
    found, depth = set(), 0
    for token in tokens(text, start):
        if token.kind == "string":
            found.add(text[slice(*token.body)])
        elif token.kind == "mark":
            depth += (token.text in "([{") - (token.text in ")]}")
        if depth == 0:
            break
    return found
