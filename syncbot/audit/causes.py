"""Says which findings have one cause, so that one decision settles them.

A cause is made of a finding's own facts. It is therefore the same in every run, whatever else is found.
"""

import re

import msgspec

from syncbot.audit.context import Context
from syncbot.engine.flags import field_of
from syncbot.formats.finding import Finding
from syncbot.text.wording import printable

ABOUT_ENGINE_OPTIONS = frozenset(
    {"unknown-engine-flag", "unknown-engine-field", "unknown-engine-attribute", "upstream-engine-option"}
)
ABOUT_ONE_FILE = frozenset(
    {
        *("conflict-marker", "syntax-error", "lost-continuation", "undefined-name", "changed-value"),
        *("duplicate-definition", "duplicate-option", "duplicate-key", "duplicate-argument"),
        *("deleted-name", "unused-value", "emptied-block"),
    }
)
"""The same subject in another file is another matter, unless it is an option."""
NAMING_AN_OWNER = frozenset({"wrong-arguments", "missing-method"})
"""Their message starts with the function or class that does not fit."""


def with_cause(context: Context, finding: Finding) -> Finding:
    return msgspec.structs.replace(finding, cause=printable(_cause(context, finding)))


def _cause(context: Context, finding: Finding) -> str:
    check, subject, origin = finding.check, finding.subject, finding.origin
    if check == "lost-executable-bit":
        return check
    if origin and check != "changed-value":  # The fork chose that value, rather than missing a change.
        if context.lineage.history.is_first(origin):
            return f"{check}:{finding.path}"
        return f"pr:{origin.pr}" if origin.pr else f"commit:{origin.label}"
    if check in ABOUT_ENGINE_OPTIONS:
        return f"engine-option:{_bare_option(context, subject)}"
    if check in NAMING_AN_OWNER and (owner := re.match(r"`(.+?)` in (\S+)", finding.message)):
        return f"{check}:{owner[2]}:{owner[1]}"
    if check == "dead-link" and (target := re.search(r"` leads to (.+?), which ", finding.message)):
        return f"dead-path:{target[1]}"
    if not subject or (check in ABOUT_ONE_FILE and not subject.startswith("--")):
        return ":".join(filter(None, (check, finding.path, subject)))
    return f"{check}:{subject}"


def _bare_option(context: Context, name: str) -> str:
    """The same for the fork's flag, the engine's flag and the field."""
    programs = context.engine.config.programs.values() if context.engine else ()
    prefixes = [field_of(each.flag_prefix) for each in programs if each.flag_prefix]
    field = field_of(name)
    return field.removeprefix(max(filter(field.startswith, prefixes), key=len, default=""))
