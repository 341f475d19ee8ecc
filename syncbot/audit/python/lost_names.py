"""Says what to do about the use of a name that the project defined, and the fork does not."""

from collections.abc import Callable, Collection, Iterable

from syncbot.audit.context import Context
from syncbot.audit.python.modules import is_program
from syncbot.audit.python.project import Project, is_test
from syncbot.text.python.summary import ModuleSummary
from syncbot.text.source import SourceTree


def advice_for_lost(
    context: Context, name: str, names_in: Callable[[ModuleSummary], Collection[str]], *, defined_in: str, used_in: str
) -> str:
    """The end of a message. `names_in` gives a module's names of this kind, and `defined_in` is a file that had it."""
    modules, spellings = context.shared(Project).modules, {name, name.replace("_", "-")}

    def is_defined(trees: Iterable[SourceTree]) -> bool:
        files = (file for tree in trees for file in tree.written_in("python"))
        likely = (file for file in files if any(each in file.text for each in spellings))
        return any(
            name in names_in(modules.of(file)) for file in likely if is_program(file.path) and not is_test(file.path)
        )

    # The mirror of a fast check has only the files that the merge touched.
    originals = context.lineage.originals
    if is_defined([context.mirror, originals]) or not is_defined(context.read_earlier_upstream()):
        return f"which the fork does not define; it belongs in {defined_in}"
    theirs = originals.get(context.lineage.upstream_path(used_in))
    if theirs and name in theirs.words:
        return "which upstream no longer defines but still names in this file; it may be another package's"
    return "which upstream no longer defines; remove or replace this use"
