"""Learns renamed module paths from imports and declarations, before any word of such a path can pass for a name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from syncbot.learn.comparison import RuleTrial, TreeComparison
from syncbot.learn.proposal import Proposal, propose, slug
from syncbot.learn.substitutions import squashed, swaps
from syncbot.learn.upstream_work import UpstreamWork
from syncbot.rules.kinds.name.module_paths import MODULE_PATH, SEPARATOR, is_module_path, is_reversed_domain
from syncbot.rules.module_renames import module_path_rules

_PATH = rf"(?P<path>{MODULE_PATH})"
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
_PLACES = (
    ((".go",), rf"""^(?:import\s+)?(?:[\w.]+\s+)?"{_PATH}"\s*(?://.*)?$"""),
    (("go.mod",), rf"^module\s+{_PATH}"),
    (_SCRIPTS, rf"""\b(?:from|import|require)\s*\(?\s*["'](?=@){_PATH}["']"""),
    (("package.json",), rf"""^(?:"name":\s*)?"(?=@){_PATH}"[:,]?"""),
    ((".py", ".pyi"), rf"^(?:from|import)\s+{_PATH}"),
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
    return is_module_path(start) or (is_under_a_domain and len(imports[0].old) > 1)


def _follows_from_names(comparison: TreeComparison, imports: Sequence[_Import]) -> bool:
    """In Python, modules are often named after things that the fork renamed everywhere, such as its engine."""
    if not imports[0].file.endswith((".py", ".pyi")):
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
    trial = _trial(comparison, old, new) if is_module_path(old) else None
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
    if why := work.swap(old, new, trial.evidence.agreeing) or _why_no_rename(comparison, old, imports, trial):
        comparison.reject(trial.added[0], summary, why, trial.evidence)
        return
    comparison.adopt(trial)
    comparison.pair()
    yield propose(trial.added[0], summary, trial.evidence)
    for rule in trial.added[1:]:
        yield propose(rule, f"{summary} in imports that spell it in pieces", trial.evidence)


def _trial(comparison: TreeComparison, old: str, new: str) -> RuleTrial:
    folder = f"/{old.replace('.', '/')}"
    has_folder = Counter(
        comparison.placed(path) in comparison.fork.entries
        for path in comparison.carried
        if re.search(rf"{re.escape(folder)}[/.]", f"/{path}")
    )
    rule_id = comparison.free_id(f"rename-{slug(old)}")
    rules = module_path_rules(rule_id, old, new, moves_folders=has_folder[True] <= has_folder[False])
    first_step = _steps(old)[0] if len(rules) > 1 else "".join(_steps(old)[:2])
    return comparison.attempt(rules, re.compile(re.escape(first_step).replace(r"\.", "[./]")))


def _why_no_rename(comparison: TreeComparison, old: str, imports: Sequence[_Import], trial: RuleTrial) -> str | None:
    """A fork that imports from another module while it still has upstream's has renamed nothing."""
    new = imports[0].start()[1]
    if re.sub(r"\d+", "0", imports[0].start()[0]) == re.sub(r"\d+", "0", new):
        return "only a number differs, as in a newer version"
    if imports[0].file.endswith((".py", ".pyi")) and not any(place.line is None for place in trial.evidence.agreeing):
        return f"the fork has not moved the files of {old}, so it seems to use something else"
    return None
