"""Learns renamed module paths from imports and declarations, before any word of such a path can pass for a name."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from syncbot.learn.comparison import RuleTrial, TreeComparison
from syncbot.learn.own_work import ANOTHER_VERSION, is_another_version
from syncbot.learn.proposal import Proposal, propose, slug
from syncbot.learn.substitutions import squashed, swaps
from syncbot.learn.upstream_work import UpstreamWork
from syncbot.rules.kinds.name.module_paths import MODULE_PATH, SEPARATOR, is_module_path, is_reversed_domain
from syncbot.rules.kinds.text import TextRule
from syncbot.rules.module_renames import module_path_rules
from syncbot.rules.rule import Example

_PATH = rf"(?P<path>{MODULE_PATH})"
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_SCRIPT_IMPORT = r"""\b(?:from|import|require) *\(? *["']"""
_PYTHON = (".py", ".pyi")
_PLACES = (
    ((".go",), rf"""^(?:import\s+)?(?:[\w.]+\s+)?"{_PATH}"\s*(?://.*)?$"""),
    (("go.mod",), rf"^module\s+{_PATH}"),
    (_SCRIPTS, rf"""{_SCRIPT_IMPORT}{_PATH}["']"""),
    (("package.json",), rf"""^(?:"name":\s*)?"(?=@){_PATH}"[:,]?"""),
    (_PYTHON, rf"^(?:from|import)\s+{_PATH}"),
    ((".java", ".kt", ".kts", ".scala", ".groovy", ".proto"), rf"^(?:package|import(?:\s+static)?)\s+{_PATH}"),
    (
        (".cs", ".php", ".rs", ".cc", ".cpp", ".h", ".hpp"),
        rf"^(?:pub\s+)?(?:using\s+)?(?:use|using|namespace)\s+{_PATH}",
    ),
)
_PROJECT_STEPS = 3
"""A path under a domain names an owner and a project: `example.org/acme/tool`, `com.acme.tool`."""
_MAX_TRIALS = 40


class _Import(NamedTuple):
    """A path of upstream's and the fork's in its place, in steps that begin with their separators."""

    file: str
    old: tuple[str, ...]
    new: tuple[str, ...]

    def start(self, more: int = 0) -> tuple[str, str]:
        """Both paths through the last step that differs, and so many of the steps that follow in both."""
        same = 0
        while same < min(len(self.old), len(self.new)) - 1 and self.old[-1 - same] == self.new[-1 - same]:
            same += 1
        same = max(0, same - more)
        return "".join(self.old[: len(self.old) - same]), "".join(self.new[: len(self.new) - same])


def _steps(path: str) -> tuple[str, ...]:
    """A host is one step."""
    return tuple(re.split("(?=/)" if "/" in path else f"(?={SEPARATOR})", path))


def _path_in(file: str, line: str) -> str | None:
    found = (re.search(pattern, line) for endings, pattern in _PLACES if file.endswith(endings))
    return next((match["path"] for match in found if match), None)


def learn_module_paths(comparison: TreeComparison, work: UpstreamWork, min_support: int) -> Iterator[Proposal]:
    groups: dict[tuple[str, str], list[_Import]] = defaultdict(list)
    for file, old_line, new_line in comparison.edits():
        old, new = _path_in(file, old_line), _path_in(file, new_line)
        if old and new and old != new:
            found = _Import(file, _steps(old), _steps(new))
            groups[found.start()].append(found)
    ranked = sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    wanted = (imports for (old, new), imports in ranked if len(imports) >= min_support and _is_a_path(old, imports))
    for imports in islice(wanted, _MAX_TRIALS):
        if not _follows_from_names(comparison, imports):
            yield from _learn(comparison, work, imports, _shared_steps(comparison, imports), min_support)


def _is_a_path(start: str, imports: Sequence[_Import]) -> bool:
    """A first step that changed alone is a plain name, unless it is a scope or a domain."""
    is_under_a_domain = any(is_reversed_domain(start) or found.file.endswith((".go", "go.mod")) for found in imports)
    return is_module_path(start) or imports[0].new[0].startswith("@") or (is_under_a_domain and len(imports[0].old) > 1)


def _follows_from_names(comparison: TreeComparison, imports: Sequence[_Import]) -> bool:
    """In Python, modules are often named after things that the fork renamed everywhere, such as its engine."""
    if not imports[0].file.endswith(_PYTHON):
        return False
    old, new = imports[0].start()
    if comparison.translator.translate("example.py", old.encode()).data == new.encode():
        return True
    spelt = (old, old.replace(".", "/"))
    elsewhere = {
        (squashed(swap.old), squashed(swap.new))
        for _, old_line, new_line in comparison.edits()
        for swap in swaps(old_line, new_line)
        if not any(spelling in swap.chunk for spelling in spelt)
    }
    olds, news = old.split("."), new.split(".")
    last = swaps(olds[-1], news[-1])
    return len(olds) == len(news) and any((squashed(swap.old), squashed(swap.new)) in elsewhere for swap in last)


def _shared_steps(comparison: TreeComparison, imports: Sequence[_Import]) -> int:
    """How many more steps belong to the path. The other projects of upstream's owner must keep their paths."""
    start = imports[0].start()[0]
    declared = [found for found in imports if found.file.endswith("go.mod")]
    if declared:
        return min(len(found.old) for found in declared) - len(_steps(start) if "/" in start else [start])
    if not (is_reversed_domain(start) or imports[0].file.endswith(".go")):
        return 0
    folders = {path.partition("/")[0] for path in comparison.upstream.entries}
    more = 0
    while len(longer := {found.start(more + 1)[0] for found in imports}) == 1:
        path = longer.pop()
        is_inside = "/" in path and path.rpartition("/")[2] in folders and len(_steps(path)) > 2 and more > 0
        if path == imports[0].start(more)[0] or len(_steps(path)) > _PROJECT_STEPS or is_inside:
            break
        more += 1
    return more


def _learn(
    comparison: TreeComparison, work: UpstreamWork, imports: Sequence[_Import], more: int, min_support: int
) -> Iterator[Proposal]:
    """Where the fork kept other paths with the same start, each of the longer paths is tried by itself."""
    old, new = imports[0].start(more)
    trial = _trial(comparison, old, new)
    kept = trial.evidence.kept if trial else []
    has_neighbours = any(_path_in(place.path, place.text) for place in kept)
    longer: dict[tuple[str, str], list[_Import]] = defaultdict(list)
    for found in imports:
        longer[found.start(more + 1)].append(found)
    if (trial is None or has_neighbours) and (old, new) not in longer:
        for group in longer.values():
            if len(group) >= min_support:
                yield from _learn(comparison, work, group, more + 1, min_support)
        return
    if trial is None or not trial.evidence.is_convincing(min_support):
        return
    summary = f"{old} -> {new}"
    if why := work.swap(old, new, trial.evidence.agreeing) or _why_no_rename(comparison, imports[0], trial):
        comparison.reject(trial.added[0], summary, why, trial.evidence)
        return
    comparison.adopt(trial)
    comparison.pair()
    yield propose(trial.added[0], summary, trial.evidence)
    for rule in trial.added[1:]:
        yield propose(rule, f"{summary} in imports that spell it in pieces", trial.evidence)


def _files_of(comparison: TreeComparison, module: str) -> Iterator[str]:
    """Upstream's files at or below the path that a dotted name stands for."""
    folder = re.compile(rf"(?:^|/){re.escape(module.replace('.', '/'))}[/.]")
    return filter(folder.search, comparison.carried)


def _trial(comparison: TreeComparison, old: str, new: str) -> RuleTrial | None:
    rule_id = comparison.free_id(f"rename-{slug(old)}")
    if not is_module_path(old):
        return comparison.attempt([_scoping(rule_id, old, new)], re.compile(re.escape(old))) if new[0] == "@" else None
    has_folder = Counter(comparison.placed(path) in comparison.fork.entries for path in _files_of(comparison, old))
    rules = module_path_rules(rule_id, old, new, moves_folders=has_folder[True] <= has_folder[False])
    first_step = _steps(old)[0] if len(rules) > 1 else "".join(_steps(old)[:2])
    return comparison.attempt(rules, re.compile(re.escape(first_step).replace(r"\.", "[./]")))


def _scoping(rule_id: str, old: str, new: str) -> TextRule:
    """A package that got a scope is a path only where it is imported, and a word everywhere else."""
    return TextRule(
        id=rule_id,
        reason=f"The fork calls the package {old} {new}.",
        pattern=rf"""({_SCRIPT_IMPORT}){re.escape(old)}(?=["'/])""",
        to=rf"\1{new}",
        examples=[Example(before=f"import '{old}'")],
    )


def _why_no_rename(comparison: TreeComparison, found: _Import, trial: RuleTrial) -> str | None:
    """A fork that imports from another module while upstream's is still there has renamed nothing."""
    old, new = found.start()
    if is_another_version(old, new) and not any(place.path.endswith("go.mod") for place in trial.evidence.agreeing):
        return ANOTHER_VERSION
    if not found.file.endswith(_PYTHON) or any(place.line is None for place in trial.evidence.agreeing):
        return None
    if old.partition(".")[0] in sys.stdlib_module_names or any(_files_of(comparison, old)):
        return f"{old} is still there, so the fork uses something else and has renamed nothing"
    return None
