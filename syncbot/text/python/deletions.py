"""Follows the flow of one function or module, to find names that are read after `del`.

Conditions are not evaluated. So a name that only some paths delete counts only where no later condition can
tell those paths from the others.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from syncbot.text.python import syntax
from syncbot.text.python.bindings import imports_of
from syncbot.text.python.summary import DeletedRead

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_CLOSURES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_EXPECT_IT = frozenset({"NameError", "UnboundLocalError"})
_NEVER_RETURN = frozenset({"exit", "_exit", "abort", "fail", "skip"})
_JUMPS = (ast.Break, ast.Continue, ast.Return)
_CANNOT_FAIL = (*_JUMPS, ast.Delete, ast.Assign, ast.Pass, ast.Name, ast.Constant, ast.Tuple)


class _Condition(NamedTuple):
    """What leads into a branch. It is empty where there is no test to compare."""

    test: str = ""
    terms: frozenset[str] = frozenset()
    """The names and attributes that it tests."""
    traces: frozenset[str] = frozenset()
    """Those that its `if` sets, by which later code may know the branch too."""

    def may_rule_out(self, earlier: "_Condition") -> bool:
        if not self.test or not earlier.test:
            return True
        return self.test != earlier.test and not self.terms.isdisjoint(earlier.terms | earlier.traces)

    @property
    def in_an_earlier_turn(self) -> "_Condition":
        """What it tested may have changed since, so only what its branch set tells of it."""
        return _Condition(f"earlier {self.test}", traces=self.traces)


class _Gone(NamedTuple):
    line: int
    """0 for a local that has not been bound yet."""
    is_certain: bool = True
    condition: _Condition = _Condition()
    """That of the branch which deleted it."""


_State = dict[str, _Gone]
"""The deleted names at one point. Where it is optional, None is a point that is never reached."""


def reads_after_deletion(scope: ast.Module | syntax.FunctionNode, names: set[str]) -> list[DeletedRead]:
    """The first such read of each of these names. One that another scope can bind again is left out."""
    shared = (each.names for each in ast.walk(scope) if isinstance(each, ast.Global | ast.Nonlocal))
    names = names.difference(*shared)
    flow = _Flow(scope, names)
    given = names if isinstance(scope, ast.Module) else {each.arg for each in syntax.parameters(scope.args)}
    last = flow.block(scope.body, dict.fromkeys(names - given, _Gone(0)))
    if last and isinstance(scope, ast.Module):
        for definition in _left_to_importers(scope):
            flow.report_inside(definition, last)
    return list(flow.found.values())


class _Flow:
    def __init__(self, scope: ast.Module | syntax.FunctionNode, names: set[str]) -> None:
        self.found: dict[str, DeletedRead] = {}
        self._scope = scope
        self._names = names
        self._closures: dict[str, ast.AST] = {}
        self._breaks: list[_State | None] = []
        self._continues: list[tuple[_State, _Condition]] = []
        self._condition = _Condition()
        """That of the innermost branch."""
        self._exits: list[list[tuple[_State, bool]]] = []
        """For each open `try`, the states in which it can be left early, and whether that is by an exception."""
        self._is_expected = False

    def block(self, body: Sequence[ast.stmt], before: _State) -> _State | None:
        state: _State | None = dict(before)
        for statement in body:
            if state is not None:
                if self._exits and ((may_fail := _may_fail(statement)) or isinstance(statement, _JUMPS)):
                    for exits in self._exits:
                        exits.append((dict(state), may_fail))
                state = self._statement(statement, state)
        return state

    def _statement(self, node: ast.stmt, state: _State) -> _State | None:
        match node:
            case ast.If():
                self._evaluate(node.test, state)
                return self._branches(state, zip(_conditions(node), (node.body, node.orelse), strict=True))
            case ast.Match():
                self._evaluate(node.subject, state)
                cases = [(_Condition(), case.body) for case in node.cases]
                cases.append((_Condition(), []))
                return self._branches(_without(state, (case.pattern for case in node.cases)), cases)
            case ast.For() | ast.AsyncFor() | ast.While():
                return self._loop(node, state)
            case ast.Try() | ast.TryStar():
                return self._try(node, state)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    self._evaluate(item, state)
                after = self._guarded(node.body, state, node.items)
                return _without(state, node.body) if after is None and isinstance(node.body[-1], ast.Raise) else after
            case ast.Break():
                self._breaks.append(state)
                return None
            case ast.Continue():
                self._continues.append((state, self._condition))
                return None
        self._evaluate(node, state)
        return None if _leaves(node) else state

    def _branches(self, before: _State, branches: Iterable[tuple[_Condition, list[ast.stmt]]]) -> _State | None:
        outcomes: list[_State | None] = []
        outer, unrelated = self._condition, {name: gone for name, gone in before.items() if not gone.is_certain}
        for condition, body in branches:
            related = {name for name, gone in before.items() if condition.may_rule_out(gone.condition)}
            # A branch that deleted a name in an earlier turn may be one that is taken only once.
            again = condition.in_an_earlier_turn.test
            hidden = {
                name: gone
                for name, gone in before.items()
                if not gone.is_certain and (name in related or gone.condition.test == again)
            }
            self._condition = condition
            after = self.block(body, {name: gone for name, gone in before.items() if name not in hidden})
            if after is not None:
                marked = {name: _under(condition, gone) for name, gone in after.items() if gone != before.get(name)}
                after = _without(hidden, body) | after | marked
            outcomes.append(after)
            unrelated = {
                name: gone
                for name, gone in unrelated.items()
                if name not in related
                and (name in after if after is not None else gone.condition.test != condition.test)
            }
        self._condition = outer
        joined = _joined(before, outcomes)
        return None if joined is None else unrelated | joined

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While, before: _State) -> _State | None:
        def turn(start: _State) -> _State | None:
            state = dict(start)
            self._evaluate(node.test if isinstance(node, ast.While) else node.target, state)
            return self.block(node.body, state)

        if not isinstance(node, ast.While):
            self._evaluate(node.iter, before)
        outer = self._breaks, self._continues
        self._breaks, self._continues = [], []
        breaks, continues = self._breaks, self._continues
        kept = _without(before, node.body)  # The others may have been bound by an earlier turn.
        start = {name: gone._replace(is_certain=False) for name, gone in before.items() if gone.line} | kept
        again = _joined(start, [turn(start), *(state for state, _ in continues)]) or {}
        # What only some turns delete may be deleted in the last one, unless that turn asks for the next.
        ends = [*((state, condition.in_an_earlier_turn) for state, condition in continues), (again, _Condition())]
        carried = {
            name: _Gone(gone.line, is_certain=False, condition=condition)
            for state, condition in ends
            for name, gone in state.items()
            if gone.is_certain and gone.line and name not in start
        }
        if carried:
            turn(start | carried)
        self._breaks, self._continues = outer
        if isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value:
            return _joined(before, breaks)
        return _joined(before, [self.block(node.orelse, _joined(before, [before, again]) or {}), *breaks])

    def _try(self, node: ast.Try | ast.TryStar, before: _State) -> _State | None:
        exits: list[tuple[_State, bool]] = []
        self._exits.append(exits)
        done = self._guarded(node.body, before, [handler.type for handler in node.handlers if handler.type])
        # If nothing else can fail, a handler is reached because `del` found the name gone.
        failures = [state for state, is_failure in exits if is_failure]
        start = _without(before, node.body) | _deleted_since(before, failures or [done])
        outcomes = [None if done is None else self.block(node.orelse, done)]
        for handler in node.handlers:
            after = self.block(handler.body, {name: gone for name, gone in start.items() if name != handler.name})
            if after is not None and handler.name and handler.name in self._names:
                after[handler.name] = _Gone(handler.lineno)
            outcomes.append(after)
        self._exits.pop()
        joined = _joined(before, outcomes)
        deleted = _deleted_since(before, [*(state for state, _ in exits), joined])
        if node.finalbody and (joined is None or deleted.keys() - joined.keys()):
            self.block(node.finalbody, _without(before, [node]) | deleted)
        if joined is None:
            return None
        condition = _Condition(f"try {node.lineno}", traces=_stored_in(node))
        doubtful = (name for name, gone in joined.items() if not gone.is_certain and gone != before.get(name))
        return self.block(node.finalbody, joined | {name: _under(condition, joined[name]) for name in doubtful})

    def _guarded(self, body: list[ast.stmt], state: _State, guards: Sequence[ast.AST]) -> _State | None:
        """Code that catches `NameError`, or tests for it, knows that a name may be gone."""
        outer = self._is_expected
        named = (each.id for guard in guards for each in ast.walk(guard) if isinstance(each, ast.Name))
        self._is_expected |= not _EXPECT_IT.isdisjoint(named)
        after = self.block(body, state)
        self._is_expected = outer
        return after

    def _evaluate(self, node: ast.AST, state: _State, *, is_conditional: bool = False) -> None:
        """Visits the parts of a simple statement in the order in which they run."""
        parts = syntax.children(node)
        match node:
            case ast.Name(id=name, ctx=ast.Store()):
                state.pop(name, None)
                self._closures.pop(name, None)
            case ast.Name(id=name):
                if name in state and (state[name].is_certain or not is_conditional):
                    self._report(name, node.lineno, state[name])
                if isinstance(node.ctx, ast.Del) and name in self._names:
                    state[name] = _Gone(node.lineno)
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() as closure):
                self._define(closure, state)
                state.pop(name, None)
                self._closures[name], parts = closure, []
            case ast.Assign():
                parts = [node.value, *node.targets]
            case ast.AnnAssign() | ast.NamedExpr():
                parts = [node.value, node.target] if node.value else []
            case ast.AugAssign(target=ast.Name(id=name)) if name in state:
                self._report(name, node.lineno, state[name])
            case ast.Call(func=ast.Name(id=callee)) if callee in self._closures:
                self.report_inside(self._closures[callee], state)
            case ast.Import() | ast.ImportFrom():
                for each in imports_of(node):
                    state.clear() if each.is_star else state.pop(each.local_name, None)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.Lambda():
                self._define(node, state)
                parts = []
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                self._evaluate(node.generators[0].iter, state, is_conditional=is_conditional)
                state = _without(state, [node])
        for index, part in enumerate(parts):
            is_branch = index > 0 and isinstance(node, ast.IfExp | ast.BoolOp)
            self._evaluate(part, state, is_conditional=is_conditional or is_branch)
        if isinstance(node, _COMPREHENSIONS):
            self._names -= {each.target.id for each in ast.walk(node) if isinstance(each, ast.NamedExpr)}

    def _define(self, node: syntax.DefinitionNode | ast.Lambda, state: _State) -> None:
        """A closure runs later, so only a name that is never bound again is certain to fail in it."""
        heads = node.bases if isinstance(node, ast.ClassDef) else [*node.args.defaults, *node.args.kw_defaults]
        for head in filter(None, [*getattr(node, "decorator_list", ()), *heads]):
            self._evaluate(head, state)
        if state:
            rest = (each for each in self._scope.body if (each.end_lineno or 0) >= node.lineno)
            self.report_inside(node, _without(state, rest))
        if not isinstance(node, ast.Lambda):
            state.pop(node.name, None)
            if isinstance(node, ast.FunctionDef):
                self._closures[node.name] = node

    def report_inside(self, closure: ast.AST, state: _State) -> None:
        if not state:
            return
        body = getattr(closure, "body", [])
        inner = [each for part in (body if isinstance(body, list) else [body]) for each in ast.walk(part)]
        own = {name for each in inner for name in _binds(each)}
        own.update(each.arg for each in ast.walk(closure) if isinstance(each, ast.arg))
        for each in inner:
            if isinstance(each, ast.Name) and each.id in state and each.id not in own and state[each.id].is_certain:
                self._report(each.id, each.lineno, state[each.id]._replace(is_certain=False))

    def _report(self, name: str, line: int, gone: _Gone) -> None:
        is_new = name not in self.found or gone.is_certain > self.found[name].is_certain
        if is_new and gone.line and name in self._names and not self._is_expected:
            self.found[name] = DeletedRead(name, line, gone.line, gone.is_certain)


def _left_to_importers(module: ast.Module) -> list[syntax.DefinitionNode]:
    """What the module defines and never names itself, so that it runs only after the module's last line."""
    named = {each.id for each in ast.walk(module) if isinstance(each, ast.Name)}
    definitions = (each for each in module.body if isinstance(each, syntax.DefinitionNode) and each.name not in named)
    inner = (each.body if isinstance(each, ast.ClassDef) else [each] for each in definitions)
    return [each for body in inner for each in body if isinstance(each, syntax.FunctionNode)]


def _conditions(node: ast.If) -> list[_Condition]:
    terms, traces = frozenset(_terms(node.test)), _stored_in(node)
    return [_Condition(f"{word} {ast.dump(node.test)}", terms, traces) for word in ("if", "unless")]


def _stored_in(node: ast.stmt) -> frozenset[str]:
    stored = (each for each in ast.walk(node) if isinstance(getattr(each, "ctx", None), ast.Store))
    return frozenset(term for each in stored for term in _terms(each))


def _terms(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name | ast.Attribute):
        yield ast.unparse(node)
    else:
        for child in syntax.children(node):
            yield from _terms(child)


def _under(outer: _Condition, gone: _Gone) -> _Gone:
    inner = gone.condition
    return gone._replace(
        condition=inner._replace(traces=outer.terms | outer.traces | inner.traces) if inner.test else outer
    )


def _leaves(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(value=ast.Call(func=callee)):
            return syntax.last_name(callee) in _NEVER_RETURN
    return isinstance(node, ast.Return | ast.Raise)


def _may_fail(node: ast.AST) -> bool:
    return not isinstance(node, _CANNOT_FAIL) or any(map(_may_fail, syntax.children(node)))


def _deleted_since(before: _State, states: Sequence[_State | None]) -> _State:
    """The names that any of these later states has lost by a `del`."""
    joined = _joined(before, states) or {}
    return {name: gone for name, gone in joined.items() if gone.line and not before.get(name, _Gone(0)).line}


def _joined(before: _State, outcomes: Sequence[_State | None]) -> _State | None:
    """Where paths meet. A path that binds a deleted name again, or leaves, may be the one that it was deleted for."""
    reached = [state for state in outcomes if state is not None]
    if not reached:
        return None
    joined: _State = {}
    deleted_last = sorted((each for state in reached for each in state.items()), key=lambda each: each[1].line > 0)
    for name, gone in dict(deleted_last).items():
        if all(name in state and state[name].is_certain for state in reached):
            joined[name] = _Gone(gone.line)
        elif not gone.line:
            continue
        elif not before.get(name, _Gone(0)).line:
            joined[name] = gone._replace(is_certain=False)
        elif all(state is not None and name in state for state in outcomes):
            joined[name] = before[name]._replace(is_certain=False)
    return joined


def _without(state: _State, nodes: Iterable[ast.AST]) -> _State:
    """The names that this code does not bind."""
    bound = {name for node in nodes for name in _bound_in(node)} if state else set()
    return {name: gone for name, gone in state.items() if name not in bound}


def _bound_in(node: ast.AST) -> Iterator[str]:
    yield from _binds(node)
    if not isinstance(node, _CLOSURES):
        for child in syntax.children(node):
            yield from _bound_in(child)


def _binds(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.MatchMapping(rest=str(name)):
            return [name]
        case ast.Import() | ast.ImportFrom():
            return [each.local_name for each in imports_of(node)]
    is_named = isinstance(node, syntax.DefinitionNode | ast.ExceptHandler | ast.MatchAs | ast.MatchStar)
    return [getattr(node, "name", None) or ""] if is_named else []
