"""Calls that cannot work: the method is not there, or the arguments do not fit."""

import re
from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.python.index import classes_of, last_word
from syncbot.audit.python.lost_names import advice_for_lost
from syncbot.audit.python.project import ClassAt, FunctionAt, Instance, Missing, Project, is_test
from syncbot.audit.python.signatures import constructor, misfits
from syncbot.formats.finding import Finding, Severity
from syncbot.text.python.summary import CallArguments, MethodCall, NameUse, Reference
from syncbot.text.wording import suggestion

REPORTS = {
    "wrong-arguments": "A call, direct or through `.remote()`, passes arguments that the callee does not take.",
    "missing-method": "A method or attribute is used that its class, or every class of the fork, lacks.",
}

_ANY_ACTOR = frozenset(
    {"Actor", "Worker", "Handle", "Ref", "Proxy", "Obj", "Object", "Instance", "Remote", "Stub", "Target", "Item"}
)
"""Words that say nothing of the class behind a handle."""


def check(context: Context) -> Iterator[Finding]:
    calls = _Calls(context)
    for path, summary in calls.project.reported():
        found = [finding for use in summary.uses for finding in calls.traced(path, use)]
        for call in summary.method_calls:
            found += calls.remote(path, call) if call.remote else calls.untraced(path, call)
        yield from {(each.check, each.line, each.subject): each for each in reversed(found)}.values()


class _Calls:
    def __init__(self, context: Context) -> None:
        self.project = context.shared(Project)
        self.modules = self.project.modules
        self._context = context
        self._fork = context.fork
        self._lacking = context.lacking
        self._found_classes: dict[tuple[str, str], list[ClassAt]] = {}
        self._actors: dict[str, bool] = {}
        self.lost = {
            name: path
            for path, summary in self.project.elsewhere
            if not is_test(path)
            for name in summary.defined_names - self.modules[path].defined_names
        }

    def _is_set(self, name: str) -> bool:
        return self.modules.may_have(name, lambda summary: summary.set_attributes)

    def _is_defined(self, name: str) -> bool:
        return self.modules.may_have(name, lambda summary: summary.defined_names | summary.bindings.keys())

    def traced(self, path: str, use: NameUse) -> Iterator[Finding]:
        target = self.project.resolve(path, use.target)
        if isinstance(target, Missing) and isinstance(target.owner, ClassAt):
            if self._is_complete(target.owner, target.name, path, use):
                yield from self._missing(path, use.line, target.owner, target.name)
        elif use.arguments and isinstance(target, ClassAt) and (init := constructor(self.project, target)):
            yield from self._arguments(path, use.line, use.arguments, [init])
        elif use.arguments and isinstance(target, FunctionAt) and misfits(self.project, target, use.arguments):
            yield from self._arguments(path, use.line, use.arguments, [target, *self._overrides(target)])
        elif use.arguments and use.target.steps[-1:] == ("remote",):
            yield from self._remote_constructor(path, use, use.arguments)

    def _remote_constructor(self, path: str, use: NameUse, given: CallArguments) -> Iterator[Finding]:
        """`Actor.remote(...)` and `task.remote(...)`, with or without `.options(...)`."""
        steps = use.target.steps[:-1]
        steps = steps[:-2] if steps[-2:-1] == ("options",) else steps
        target = self.project.resolve(path, Reference(use.target.module, steps))
        callee = constructor(self.project, target) if isinstance(target, ClassAt) else target
        if isinstance(callee, FunctionAt) and (isinstance(target, ClassAt) or callee.owner is None):
            yield from self._arguments(path, use.line, given, [callee])

    def _is_complete(self, owner: ClassAt, name: str, path: str, use: NameUse) -> bool:
        """Whether the class itself should have the name.

        One without a constructor may be a mixin, which another package joins to a class of its own, or a namespace that
        is filled from outside. Neither explains a call from outside the class, nor a name that the class once had.
        """
        ancestry = [each for each in self.project.ancestry(owner) if each]
        is_inside = path == owner.path and owner.summary.line <= use.line <= owner.summary.last_line
        is_called = use.arguments is not None and use.target.steps[-1:] == (name,)
        if any(map(_has_constructor, ancestry)) or (is_called and not is_inside):
            return True
        places = {(each.path, each.summary.name) for each in ancestry}
        versions = ((at, each) for at, summary in self.project.elsewhere for each in classes_of(summary))
        had_it = any(name in each.members and (at, each.name) in places for at, each in versions)
        return had_it or any(name in summary.defined_names for _, summary in self._lacking)

    def _missing(self, path: str, line: int, owner: ClassAt, name: str) -> Iterator[Finding]:
        below = (self.project.step(Instance(each), name) for each in self.project.descendants(owner))
        if not self._is_set(name) and all(isinstance(each, Missing) for each in below):
            message = f"`{owner.summary.name}` in {owner.path} has no `{name}`{suggestion(name, owner.summary.members)}"
            yield Finding(check="missing-method", severity="error", path=path, line=line, message=message, subject=name)

    def _overrides(self, method: FunctionAt) -> list[FunctionAt]:
        """A value that is declared as a class may be of any class below it."""
        below = self.project.descendants(method.owner) if method.owner and method.bound else []
        return self._methods(below, method.summary.name)

    def _methods(self, owners: list[ClassAt], name: str) -> list[FunctionAt]:
        found = (self.project.step(Instance(owner), name) for owner in owners)
        return [each for each in found if isinstance(each, FunctionAt)]

    def remote(self, path: str, call: MethodCall) -> Iterator[Finding]:
        """An actor's handle has no type, so the call must fit some class that the receiver's name points to."""
        findings = [] if is_test(path) else list(self._remote_faults(path, call))
        if findings and all(summary.readable for _, summary in self.modules.about(call.method)):
            yield from findings

    def _remote_faults(self, path: str, call: MethodCall) -> Iterator[Finding]:
        named = self._named_by(call)
        owners = named or [each for each in self._classes(call.method, "class ") if call.method in each.summary.members]
        lacks = all(isinstance(self.project.step(Instance(owner), call.method), Missing) for owner in owners)
        if lacks and (named or not self._is_defined(call.method)):
            known = {name for owner in owners for name in owner.summary.members}
            who = " or ".join(f"`{owner.summary.name}`" for owner in owners) or "any class"
            message = f"calls `{call.method}` remotely, which is no method of {who}{suggestion(call.method, known)}"
            yield Finding(
                check="missing-method",
                severity="error",
                path=path,
                line=call.line,
                message=message,
                subject=call.method,
            )
        elif methods := self._methods(owners, call.method):
            yield from self._arguments(path, call.line, call.arguments, methods)

    def _named_by(self, call: MethodCall) -> list[ClassAt]:
        """The classes that the receiver's name points to, unless they may share its word by chance."""
        kind = last_word(call.receiver).removesuffix("s")
        named = self._classes_of_kind(kind) if kind else []
        if any(owner.path == self.lost.get(call.method) for owner in named):
            return named
        if kind in _ANY_ACTOR:
            return []
        is_likely = self._methods(named, call.method) or any(map(self._is_actor, named))
        return named if is_likely or not self._is_defined(call.method) else []

    def _is_actor(self, owner: ClassAt) -> bool:
        name = owner.summary.name
        if name not in self._actors:
            # Each starts with fixed text. Joined into one pattern, they would be tried at every character.
            forms = (
                rf"remote\b.*\(\s*{name}\b",
                rf"{name}(?<!\w{name})\.(?:remote|options)\(",
                rf"@.*remote\b.*\n\s*class {name}\b",
            )
            texts = (file.text for file in self._fork.written_in("python") if name in file.text)
            self._actors[name] = any(re.search(form, text) for text in texts for form in forms)
        return self._actors[name]

    def _classes_of_kind(self, kind: str) -> list[ClassAt]:
        definition = rf"class\s+\w*(?i:{re.escape(kind)})\b"
        return [each for each in self._classes(kind, definition) if last_word(each.summary.name) == kind]

    def _classes(self, name: str, sign: str) -> list[ClassAt]:
        """Those about a name, outside tests. Only modules whose text matches `sign` are parsed."""
        if (name, sign) not in self._found_classes:
            paths = (path for path in self.modules.paths_about(name) if not is_test(path))
            likely = (path for path in paths if re.search(sign, self._fork[path].text))
            self._found_classes[name, sign] = self.project.classes_in(likely)
        return self._found_classes[name, sign]

    def untraced(self, path: str, call: MethodCall) -> Iterator[Finding]:
        """With nothing known of the receiver, only a method that was the project's own and is gone is a fault."""
        name = call.method
        if name in self.lost and not self._is_defined(name) and not self._is_set(name):
            advice = advice_for_lost(
                self._context, name, lambda summary: summary.defined_names, defined_in=self.lost[name], used_in=path
            )
            message = f"calls `{name}`, {advice}"
            yield Finding(
                check="missing-method", severity="warning", path=path, line=call.line, message=message, subject=name
            )

    def _arguments(self, path: str, line: int, given: CallArguments, callees: list[FunctionAt]) -> Iterator[Finding]:
        verdicts = [(misfits(self.project, callee, given), callee) for callee in callees]
        problems, callee = min(verdicts, key=lambda verdict: len(verdict[0]))
        name = f"{callee.owner.summary.name}.{callee.summary.name}" if callee.owner else callee.summary.name
        for problem in problems:
            hint = suggestion(problem.subject, callee.summary.keywords) if problem.line else ""
            message = f"`{name}` in {callee.path} {problem.problem}{hint}"
            severity: Severity = "warning" if callee.summary.wrapped else "error"
            yield Finding(
                check="wrong-arguments",
                severity=severity,
                path=path,
                line=problem.line or line,
                message=message,
                subject=problem.subject or name,
            )


def _has_constructor(owner: ClassAt) -> bool:
    return "__init__" in owner.summary.members or owner.summary.fields is not None


CHECK = Check(check, REPORTS, fast=True, inheritable=True)
