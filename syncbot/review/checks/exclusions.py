"""Exclusions that have begun to take in files which the fork could use."""

import posixpath
from collections.abc import Iterator

from syncbot.fork.state import ForkState
from syncbot.formats.finding import Finding, Severity
from syncbot.rules.model import NameRule
from syncbot.text.source import SourceFile
from syncbot.translate.mirror import Mirror, MirrorFile

REPORTS = {"swallowed-file": "An exclusion takes in a new upstream file that has no engine code in it."}


def check(state: ForkState) -> Iterator[Finding]:
    for rule, files in swallowed(state).items():
        origin = state.fork.rules.origins[rule]
        for file in files:
            is_merged = file.path in state.mirror.files
            severity: Severity = "note" if not is_merged else "error" if _engine_words(state) else "warning"
            message = (
                f"the rule {rule} {'keeps' if is_merged else 'will keep'} out the new `{file.upstream_path}`, which "
                f"has no engine code; narrow its scope, or run `syncbot ledger decide {rule} accepted --reason TEXT`"
            )
            yield Finding(
                check="swallowed-file",
                severity=severity,
                path=origin.file,
                line=origin.line,
                message=message,
                subject=file.upstream_path,
            )


def swallowed(state: ForkState) -> dict[str, list[MirrorFile]]:
    """For each rule, the portable text files that it excludes and that upstream added after it was last looked at."""
    git, words = state.fork.upstream.git, _engine_words(state)
    entries = {entry.rule: entry for entry in state.ledgers.sign_offs.exclusions}
    found = {}
    for rule, files in _excluded(state.mirror_of_tip, state.mirror).items():
        entry = entries.get(rule)
        if entry and entry.any_content:
            continue
        seen = git.tree((entry and entry.seen and git.resolve(entry.seen)) or state.adopted_at)
        blobs = {each.oid for each in seen.values()}
        new = [file for file in files if file.upstream_path not in seen and file.source.oid not in blobs]
        contents = git.blobs(file.source.oid for file in new if file.source.is_file)
        if portable := [file for file in new if _is_portable(file, contents.get(file.source.oid), words)]:
            found[rule] = portable
    return found


def _excluded(*mirrors: Mirror) -> dict[str, list[MirrorFile]]:
    files = {path: file for mirror in mirrors for path, file in mirror.files.items()}
    by_rule: dict[str, list[MirrorFile]] = {}
    for file in files.values():
        if file.rule and file.treatment in ("excluded", "dropped"):
            by_rule.setdefault(file.rule, []).append(file)
    return by_rule


def _engine_words(state: ForkState) -> list[str]:
    """The configured words, and the names of both engines."""
    config = state.fork.config
    names = [config.engine.name] if config.engine else []
    names += [rule.source for rule in state.fork.rules.of(NameRule) if rule.to in names]
    return [word.lower() for word in (*config.audit.engine_words, *names)]


def _is_portable(file: MirrorFile, data: bytes | None, words: list[str]) -> bool:
    text = SourceFile(file.path, data).text if data else ""
    searched = f"{posixpath.basename(file.upstream_path)}\n{text}".lower()
    return bool(text.strip()) and not any(word in searched for word in words)
