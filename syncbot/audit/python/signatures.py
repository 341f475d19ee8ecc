"""Whether a call's arguments fit what it calls."""

from typing import NamedTuple

import msgspec

from syncbot.audit.python.project import ClassAt, FunctionAt, Project
from syncbot.text.python.summary import CallArguments, Function


class Misfit(NamedTuple):
    subject: str
    problem: str
    line: int | None = None


def constructor(project: Project, owner: ClassAt) -> FunctionAt | None:
    """The `__init__` that a call of the class runs, written or made by `dataclass`."""
    line = project.ancestry(owner)
    for at, ancestor in enumerate(line):
        if ancestor is None or ancestor.summary.wrapped or "__new__" in ancestor.summary.members:
            return None
        if "__init__" in ancestor.summary.members:
            written = ancestor.summary.members["__init__"]
            return FunctionAt(ancestor.path, written, owner, True) if isinstance(written, Function) else None
        if ancestor.summary.fields is not None:
            return _dataclass_constructor(ancestor, line[at:])
    return None


def _dataclass_constructor(owner: ClassAt, line: list[ClassAt | None]) -> FunctionAt | None:
    if None in line:
        return None
    fields = tuple(name for each in reversed(line) if each for name in each.summary.fields or ())
    return FunctionAt(owner.path, Function("__init__", owner.summary.line, fields, fields, required=()))


def misfits(project: Project, callee: FunctionAt, given: CallArguments) -> list[Misfit]:
    function = _with_forwarded_keywords(project, callee)
    found = [
        Misfit(keyword, f"takes no keyword `{keyword}`", line)
        for keyword, line in given.keywords.items()
        if keyword not in function.keywords and not function.takes_kwargs
    ]
    if function.wrapped:
        return found
    filled = given.positional + callee.bound
    if filled > len(function.positional) and not function.takes_args:
        most = len(function.positional) - callee.bound
        found.append(Misfit("", f"takes {most} positional arguments but is given {given.positional}"))
    if not given.unpacks:
        passed = {*function.positional[:filled], *given.keywords}
        found += [Misfit(name, f"needs the argument `{name}`") for name in function.required if name not in passed]
    return found


def _with_forwarded_keywords(project: Project, callee: FunctionAt) -> Function:
    """A method that hands its `**kwargs` to `super()` takes the keywords of the methods above it, and no others."""
    function = callee.summary
    if not function.forwards_kwargs or callee.owner is None:
        return function
    keywords: tuple[str, ...] = ()
    for ancestor in project.ancestry(callee.owner):
        if ancestor is None:
            break
        method = ancestor.summary.members.get(function.name)
        if isinstance(method, Function):
            keywords += method.keywords
            if not method.forwards_kwargs:
                return msgspec.structs.replace(function, keywords=keywords, takes_kwargs=method.takes_kwargs)
    return function
