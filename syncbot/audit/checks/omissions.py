"""What upstream has in a file and the fork lacks: named parts first, then the lines that are left."""

from collections.abc import Iterator

from syncbot.audit.check import Check
from syncbot.audit.context import Context
from syncbot.audit.parity.comparison import FileComparison
from syncbot.audit.parity.lost_lines import lost_lines
from syncbot.audit.parity.lost_parts import lost_parts
from syncbot.audit.parity.pairs import Pairs
from syncbot.audit.parity.values import changed_values, lost_options
from syncbot.formats.finding import Finding

REPORTS = {
    "omitted-definition": "A function, class, constant or field of upstream's is nowhere in the fork.",
    "omitted-argument": "A function lacks a parameter that upstream's has.",
    "omitted-option": "A parser does not define, or a script or test does not pass, an option that upstream's does.",
    "omitted-section": "A page lacks a section of upstream's, or a settings file lacks a table.",
    "omitted-dependency": "A list of requirements lacks a package.",
    "omitted-lines": "Lines of upstream's are gone, and nothing that says the same took their place.",
    "changed-value": "An option, variable or keyword has another value than upstream's.",
}


def check(context: Context) -> Iterator[Finding]:
    for pair in context.shared(Pairs).reported():
        files = FileComparison(context, pair)
        yield from lost_parts(files)
        for hunk in pair.hunks:
            if hunk.mirror:
                yield from changed_values(files, hunk)
                yield from lost_options(files, hunk)
                yield from lost_lines(files, hunk)


CHECK = Check(check, REPORTS, about_parity=True)
