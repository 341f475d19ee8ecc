"""Options and `args.` attributes that nothing defines.

Parsers from other packages add options that cannot be seen, so a name is only reported when upstream shows it to
be the project's own, or when neither project gives any sign of it.
"""

import re
from collections.abc import Iterator

from syncbot.audit.context import Context
from syncbot.audit.engine_text import EngineText
from syncbot.audit.finding import Finding
from syncbot.audit.python.project import Project, is_test
from syncbot.audit.wording import suggestion

REPORTS = {
    "undefined-args-attribute": "`args.x` is read, but no option or assignment defines it.",
    "undefined-option": "A script, test or page passes an option that upstream defines and the fork does not.",
}


def check(context: Context) -> Iterator[Finding]:
    yield from _attributes(context)
    yield from _options(context)


def _attributes(context: Context) -> Iterator[Finding]:
    project = context.shared(Project)
    engine = context.shared(EngineText)
    defined = set(project.unreadable_words)
    for path, facts in project.modules.items():
        defined.update(option.dest for option in facts.options)
        if not is_test(path):
            defined |= facts.set_attributes | facts.defined_names
    lost = {option.dest: path for path, facts in project.elsewhere for option in facts.options}
    lost |= {name: path for path, facts in project.elsewhere if not is_test(path) for name in facts.args_writes}
    for path, facts in project.reported():
        for name, line in facts.args_reads.items():
            if name in defined or name in facts.set_attributes or name.startswith("__") or is_test(path):
                continue
            if name in lost:
                message = f"reads `args.{name}`, which the fork does not define; it belongs in {lost[name]}"
                yield Finding("undefined-args-attribute", "error", path, line, message, f"args.{name}")
            elif not engine.marks(name) and not _is_known_from_elsewhere(context, name):
                message = f"reads `args.{name}`, which no option or assignment defines{suggestion(name, defined)}"
                yield Finding("undefined-args-attribute", "warning", path, line, message, f"args.{name}")


def _is_known_from_elsewhere(context: Context, name: str) -> bool:
    """Upstream reads it too, or a script passes it: then some other package's parser defines it."""
    return name in context.shared(_read_by_upstream) or name in context.shared(_passed)


def _read_by_upstream(context: Context) -> set[str]:
    project = context.shared(Project)
    same = [facts for path, facts in project.modules.items() if context.mirror.holds(context.fork[path])]
    return {name for facts in (*same, *(facts for _, facts in project.elsewhere)) for name in facts.args_reads}


def _passed(context: Context) -> set[str]:
    """Options on any command line, and keys of the YAML files from which arguments may be loaded."""
    flags = {flag for file in context.fork.written_in() for flag in re.findall(r"--([a-z][\w-]*)", file.text)}
    return {flag.replace("-", "_") for flag in flags}.union(*(file.words for file in context.fork.written_in("yaml")))


def _options(context: Context) -> Iterator[Finding]:
    project = context.shared(Project)
    engine = context.shared(EngineText)
    defined = project.everywhere(lambda facts: {option.dest for option in facts.options})
    defined |= {flag for facts in project.modules.values() for option in facts.options for flag in option.flags}
    lost = {
        flag: path
        for path, facts in project.elsewhere
        for option in facts.contributed_options
        for flag in option.flags
        if flag.startswith("--") and defined.isdisjoint((flag, option.dest)) and not engine.marks(flag)
    }
    if not lost:
        return
    pattern = re.compile(rf"(?:{'|'.join(map(re.escape, lost))})(?![\w-])")
    for file in context.files("python", "shell", "markdown", "rst", "yaml"):
        for match in pattern.finditer(file.text):
            message = f"passes `{match[0]}`, which the fork does not define; it belongs in {lost[match[0]]}"
            yield Finding("undefined-option", "error", file.path, file.line_at(match.start()), message, match[0])
