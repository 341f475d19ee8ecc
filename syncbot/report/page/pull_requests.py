"""Upstream's pull requests: those of the range, those that wait or are left to port, and what each one changed."""

from collections.abc import Collection, Mapping, Sequence

import msgspec

from syncbot.audit.prs.changes import FileChange, file_changes
from syncbot.audit.prs.report import PrReport, PullRequest
from syncbot.audit.prs.todo import Todo
from syncbot.fork.state import ForkState
from syncbot.git.history import Commit, read_commits
from syncbot.git.runner import SUBMODULE
from syncbot.git.trees import source_file, stand_in
from syncbot.ledgers.dispositions import Decision, Dispositions
from syncbot.report.backlog import Waiting
from syncbot.report.page.files import changed_lines, unseen_difference
from syncbot.report.page.texts import TextStore
from syncbot.report.status import ForkStatus
from syncbot.rewrite.record import Translation
from syncbot.text.source import SourceFile
from syncbot.translate.mirror import MirrorFile, translate_versions

MOST_WITH_CHANGES = 200

BeforeAndAfter = tuple[int | None, int | None]
"""Two versions on a shelf."""


class ChangedFile(msgspec.Struct, kw_only=True):
    path: str
    """Where the fork has it today, or should."""
    upstream_path: str
    renamed_from: str | None
    shelf: int
    upstream: BeforeAndAfter
    mirror: BeforeAndAfter
    fork: int | None
    added: int
    removed: int
    remark: str | None


class PagePr(msgspec.Struct, kw_only=True):
    commit: str
    pr: int | None
    label: str
    title: str
    author: str
    date: str
    body: str
    disposition: str
    audit: PullRequest | None
    """Absent outside the range."""
    outlook: Waiting | None
    todo: Todo | None
    decision: Decision | None
    changes: list[ChangedFile] | None = None
    """Absent if the page has no room for them."""


def page_prs(
    state: ForkState, report: PrReport, status: ForkStatus, in_question: Collection[str], store: TextStore
) -> tuple[list[PagePr], list[tuple[str, str, str]]]:
    """Those that the page shows, oldest first; and the label, id and title of all the others."""
    git, decisions = state.fork.upstream.git, state.ledgers.read(Dispositions)
    audited = {each.commit: each for each in report.prs}
    outlooks = {each.commit: each for each in (*status.left_out, *status.waiting)}
    todos = {each.commit: each for each in status.todo}
    history = {it.id: it for end in {state.tip, report.new} for it in read_commits(git, end, detail="messages")}
    shown, others = [], []
    for commit in history.values():
        audit, outlook, todo = audited.get(commit.id), outlooks.get(commit.id), todos.get(commit.id)
        decision = audit.decision if audit else decisions.of(commit)
        if not (audit or outlook or todo or decision or commit.label in in_question):
            others.append((commit.label, commit.id[:12], commit.title))
            continue
        undecided = "waiting" if outlook else "held"
        shown.append(
            PagePr(
                commit=commit.id,
                pr=commit.pr,
                label=commit.label,
                title=commit.title,
                author=commit.author,
                date=commit.date,
                body=commit.body.strip(),
                disposition=audit.disposition if audit else decision.disposition if decision else undecided,
                audit=audit,
                outlook=None if audit and audit.merged else outlook,
                todo=todo,
                decision=decision,
            )
        )
    by_need = sorted(shown, key=lambda each: (each.label not in in_question, each.audit is None))
    _add_changes(state, by_need[:MOST_WITH_CHANGES], store)
    return shown, others


def _add_changes(state: ForkState, prs: Sequence[PagePr], store: TextStore) -> None:
    git, translator = state.fork.upstream.git, state.mirror.translator
    commits: list[Commit] = [it for pr in prs for it in read_commits(git, pr.commit, limit=1, follow_renames=True)]
    changes = {commit.id: file_changes([commit], translator.paths)[commit.id] for commit in commits}
    ends = (file for each in changes.values() for change in each for file in (change.old, change.new))
    files = {file for file in ends if file and file.source.mode != SUBMODULE}
    blobs = git.blobs(file.source.oid for file in files)
    translations = translate_versions(
        git, translator, (it for it in files if it.is_in_fork), "Translating", [state.tip]
    )
    for pr in prs:
        today = {each.upstream_path: each.path for each in pr.audit.files} if pr.audit else {}
        pr.changes = [
            _changed(state, it, today.get(it.file.upstream_path, it.file.path), blobs, translations, store)
            for it in changes[pr.commit]
        ]


def _changed(
    state: ForkState,
    change: FileChange,
    path: str,
    blobs: Mapping[str, bytes],
    translations: Mapping[MirrorFile, Translation],
    store: TextStore,
) -> ChangedFile:
    def original(file: MirrorFile | None) -> SourceFile | None:
        return file and source_file(path, file.source.mode, blobs.get(file.source.oid, stand_in(file.source.oid)))

    def translated(file: MirrorFile | None) -> SourceFile | None:
        if file is None or file not in translations:
            return original(file)
        return source_file(path, file.source.mode, translations[file].data)

    shelf, old, new = store.shelf(path), translated(change.old), translated(change.new)
    upstream = shelf.add(original(change.old)), shelf.add(original(change.new))
    mirror, fork = (shelf.add(old), shelf.add(new)), shelf.add(state.files.get(path))
    for pair in (upstream, mirror, (mirror[1], fork)):
        shelf.compare(*pair)
    shelf.note_rules(upstream[1], mirror[1], translations.get(change.new) if change.new else None)
    added, removed = changed_lines(old, new)
    return ChangedFile(
        path=path,
        upstream_path=change.file.upstream_path,
        renamed_from=change.old.path if change.old and change.is_rename else None,
        shelf=shelf.number,
        upstream=upstream,
        mirror=mirror,
        fork=fork,
        added=added,
        removed=removed,
        remark=unseen_difference(old, new),
    )
