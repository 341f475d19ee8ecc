"""Works out the whole move onto the runtime, without touching the work tree, the index or any ref."""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from syncbot.adoption.hand_port.checks import context_on_the_runtime, new_findings
from syncbot.adoption.hand_port.files import FileChanges, Overrides
from syncbot.adoption.hand_port.losses import Losses, patch_gaps, patch_paths
from syncbot.adoption.hand_port.records import Records
from syncbot.adoption.hand_port.remarks import remarks
from syncbot.adoption.hand_port.report import RuntimeAdoption
from syncbot.adoption.hand_port.rule_change import RuleChange, pack_of
from syncbot.adoption.hand_port.signs import EngineSigns
from syncbot.adoption.runtime_profiles import runtime_profile
from syncbot.adoption.shipment import record_of
from syncbot.audit.context import Context
from syncbot.audit.engine.context import engine_of
from syncbot.audit.engine.own_flags import fork_flags
from syncbot.audit.loading import load_context
from syncbot.errors import SyncbotError
from syncbot.fork.config import Config
from syncbot.fork.pack_record import PACK_RECORD
from syncbot.fork.repository import CONFIG, RULES, Fork
from syncbot.fork.taken import TakenCommits
from syncbot.formats import documents
from syncbot.git.blob_store import BlobStore
from syncbot.git.runner import FILE, Git
from syncbot.git.trees import stored_tree
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.ledgers.patches import Patches
from syncbot.merge import large_files
from syncbot.merge.runtime_bundle import BUNDLE, FOLDER, Bundle, shipped_bundle
from syncbot.merge.sides import TreeEntries
from syncbot.rules.profiles import RuntimeProfile
from syncbot.rules.ruleset import RuleSet
from syncbot.rules.scope import is_within
from syncbot.system.progress import step
from syncbot.translate.mirror import Mirror


class AdoptionPlan(NamedTuple):
    before: TreeEntries
    after: TreeEntries
    tree: str
    lfs_objects: set[str]
    report: RuntimeAdoption


def plan_adoption(fork: Fork, git: Git, profile_name: str | None, overrides: Overrides) -> AdoptionPlan:
    """New objects go to `git`."""
    start, store, records = git.text("rev-parse", "HEAD"), BlobStore(git), Records(fork)
    before, old = git.tree(start), TakenCommits(fork).mirror()
    profile = _profile(fork, old, profile_name)
    bundle, config = shipped_bundle(profile.packs), records.set_config(profile.config)
    _require_room(bundle, before)
    rule_change = RuleChange(old, profile.packs)
    new = _under(rule_change.rules(), old)
    bundle.require_room_beside(new)

    files = stored_tree(git, start)
    hand_port = load_context(fork, files, old)
    signs = _signs(new.translator.rules, config, profile, bundle, hand_port)
    changes = FileChanges(files, [*_followed(fork, old), old], new, signs, rule_change.client_rules(), overrides)
    with step("Telling the port from the fork's own work"):
        changes.work_out()
    watched = (file for file in changes.edited_files() if any(piece.reason for piece in file.pieces))
    rule_change.finish(changes.followed_again(), {file.watched_by for file in watched if file.watched_by})
    rules = rule_change.rules()
    new = new if rules.digest == new.translator.rules.digest else _under(rules, old)

    runtime = {path: text for path, text in bundle.files.items() if is_within(path, FOLDER)}
    after = _with_rules(store, before, fork.rules, rules) | {BUNDLE: store.add(FILE, bundle.to_json())}
    after |= {path: store.add(FILE, text.encode()) for path, text in runtime.items()}
    after[PACK_RECORD] = store.add(FILE, record_of(profile, {}).to_json())
    after |= _entries(store, before, new, changes.contents)
    tree = store.write_tree(after)
    _require_nothing_lost(after, git.tree(tree))

    report = RuntimeAdoption(state="dry-run", start=start, runtime=bundle.release, cutoff=old.commit)
    report.files = list(changes.listed())
    runtime_gaps = documents.parse(bundle.files[Gaps.FILE].encode(), Gaps.FILE).convert(Gaps).gaps
    records.set_new_gaps(runtime_gaps)
    adopted = stored_tree(git, tree, like=files)
    with step("Checking"), context_on_the_runtime(fork, config, records.files, new, files, adopted) as context:
        report.findings = new_findings(hand_port, context)
        losses = Losses(changes.edited_files(), changes.gone, adopted, signs, _flags(context), runtime)
    report.gaps = [*_patch_gaps(fork, hand_port), *losses.gaps()]
    report.dependents = list(losses.dependents())
    report.notices = [*remarks(hand_port, context, changes, signs), *rule_change.notices(), *records.notices]

    records.set_new_gaps([*report.gaps, *runtime_gaps])  # The runtime's come last, as later releases add to them.
    records.remove_sign_offs({rule.id for rule in fork.rules.rules if rules.get(rule.id) is None})
    records.remove_divergences({path for path in changes.contents if context.mirror.holds(adopted[path])})
    records.add_sync(start, git.text("rev-parse", f"{tree}:{RULES}"), report.files, report.findings)
    after |= {path: store.add(FILE, data) for path, data in records.files.items()}
    pointers = large_files.pointers(store, ((path, after[path]) for path in changes.contents))
    report.notices += large_files.dangling(fork.upstream.git, store, after, pointers)
    return AdoptionPlan(before, after, store.write_tree(after), set(pointers.values()), report)


def _with_rules(store: BlobStore, tree: TreeEntries, old: RuleSet, new: RuleSet) -> TreeEntries:
    going = {f"{RULES}/{name}" for name in old.files.keys() - new.files.keys()}
    changed = {f"{RULES}/{name}": data for name, data in new.files.items() if old.files.get(name) != data}
    staying = {path: entry for path, entry in tree.items() if path not in going}
    return staying | {path: store.add(FILE, data) for path, data in changed.items()}


def _entries(store: BlobStore, tree: TreeEntries, mirror: Mirror, contents: Mapping[str, bytes]) -> TreeEntries:
    """A file keeps the mode that the fork gave it."""
    entries = {}
    for path, data in contents.items():
        upstreams = mirror.files[path].source
        is_same_kind = path in tree and tree[path].is_file and upstreams.is_file
        entries[path] = store.add((tree[path] if is_same_kind else upstreams).mode, data)
    return entries


def _require_nothing_lost(wanted: TreeEntries, written: TreeEntries) -> None:
    """Where one path is a file and a folder at once, git keeps one of them without a word."""
    if lost := sorted(wanted.keys() - written.keys()):
        raise SyncbotError(
            f"{lost[0]} clashes with a file or folder of the same name, since a file of upstream's would be added",
            "Move the fork's away and commit, or leave upstream's out with --keep.",
        )


def _under(rules: RuleSet, mirror: Mirror) -> Mirror:
    """The same upstream files, with what the fork picked and without what it left out."""
    return Mirror(mirror.upstream, mirror.commit, rules, mirror.tree)


def _followed(fork: Fork, old: Mirror) -> Iterator[Mirror]:
    """The mirror under the rules of the last sync, if those are not today's."""
    rules = fork.rules.followed_since(fork.rules_of_last_sync())
    if rules.digest != fork.rules.digest:
        yield _under(rules, old)


def _profile(fork: Fork, old: Mirror, name: str | None) -> RuntimeProfile:
    packs = set(filter(None, map(pack_of, fork.rules.files)))
    profile = runtime_profile(name, [file.upstream_path for file in old.files.values()], packs)
    engine = fork.config.engine.name if fork.config.engine else None
    if engine != (wanted := profile.config["engine"]["name"]):
        raise SyncbotError(
            f"the runtime is for {wanted}, and this fork's engine is {engine}",
            f"Keep the hand port, or correct `engine.name` in {CONFIG}.",
        )
    return profile


def _require_room(bundle: Bundle, files: TreeEntries) -> None:
    """The audit skips that folder, so a file of the fork's own must not be there even under a free name."""
    if taken := next((path for path in files if is_within(path, FOLDER)), None):
        raise SyncbotError(
            f"the runtime {bundle.release} needs the folder {FOLDER}/, and the fork has {taken}",
            "Move that elsewhere and commit. If it comes from upstream, add a `path` rule for it too.",
        )


def _signs(rules: RuleSet, config: Config, profile: RuntimeProfile, bundle: Bundle, hand_port: Context) -> EngineSigns:
    assert config.engine is not None
    folders = (posixpath.dirname(path) for path in bundle.files if path.endswith("/__init__.py"))
    packages = {posixpath.basename(folder) for folder in folders if posixpath.dirname(folder) == FOLDER}
    engine = hand_port.shared(engine_of)
    native = {route for _, _, program in (engine.programs() if engine else ()) for route in program.routes}
    return EngineSigns(rules, config.engine, packages, profile.protocol_words, native)


def _flags(context: Context) -> Collection[str]:
    engine = context.shared(engine_of)
    return engine.shared(fork_flags).settings if engine else ()


def _patch_gaps(fork: Fork, hand_port: Context) -> Iterator[Gap]:
    globs = fork.config.engine.patches if fork.config.engine else ()
    paths = patch_paths(hand_port.fork, globs, fork.ledgers.read(Patches).patches)
    return patch_gaps(hand_port.fork, paths, hand_port.gaps)
