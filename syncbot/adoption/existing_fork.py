"""Adopts a fork: writes its `.syncbot/` folder, whole or not at all."""

import datetime
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from syncbot.adoption.branch_choice import FollowedBranch, find_starting_point
from syncbot.adoption.shipment import record_of
from syncbot.adoption.shipped_ledgers import EntryName, Moment, ledgers_at, whole_ledgers
from syncbot.errors import SyncbotError
from syncbot.fork.config import Config
from syncbot.fork.pack_record import PACK_RECORD
from syncbot.fork.repository import CONFIG, HOME, RULES, require_own_files, work_tree_root
from syncbot.formats import editing
from syncbot.formats.documents import FORMAT_VERSION
from syncbot.git.runner import Git
from syncbot.git.upstream import Upstream, is_url, project_name
from syncbot.learn.cutoff import Fit
from syncbot.ledgers.history import History, Sync
from syncbot.rules.kinds.module import ModuleRule
from syncbot.rules.kinds.name import NameRule, spellings
from syncbot.rules.kinds.name.module_paths import MODULE_PATH, is_module_path
from syncbot.rules.module_renames import module_path_rules
from syncbot.rules.packs import current_edition, pack_files
from syncbot.rules.profiles import Profile, port_profiles
from syncbot.rules.rule import Example
from syncbot.rules.rule_file import RuleFile
from syncbot.rules.ruleset import RuleSet
from syncbot.translate.mirror import Mirror

_LOCAL_RULES = b"""\
# The fork's own rules. They come after the packs in the folders beside this file, and a later rule wins.
# `syncbot rules check` tests them.
version: 1
disable: []
rules:
"""


class Adoption(msgspec.Struct):
    root: str
    upstream: str
    cutoff: str
    rules: int
    files: list[str]
    fit: Fit | None = None
    """How the cutoff was found, if none was given."""
    branch: FollowedBranch | None = None


def load_profile(name: str | Profile | None) -> Profile:
    if isinstance(name, Profile):
        return name
    if name is None:
        return Profile(version=FORMAT_VERSION)
    known = port_profiles(current_edition())
    if name not in known:
        raise SyncbotError(f"there is no profile {name}", f"Use one of {', '.join(known)}, or give --rename OLD=NEW.")
    return known[name]


def _old_and_new(rename: str) -> tuple[str, str]:
    old, _, new = rename.partition("=")
    if old.endswith("/") and new.endswith("/"):
        old, new = old[:-1], new[:-1]
    if not all(re.fullmatch(rf"\w[\w.-]*|{MODULE_PATH}", name) for name in (old, new)) or old == new:
        raise SyncbotError(
            f"--rename {rename} is not two different names",
            "Write it as OLD=NEW, such as acme=zenith or example.org/acme/tool=example.net/zenith/kit.",
        )
    if re.search(r"[@/:\\]", new) and not is_module_path(old):
        raise SyncbotError(
            f"--rename {rename} would put a path into every name that has {old} in it",
            "Give the whole of upstream's path on the left, or write a `text` rule for its imports.",
        )
    return old, new


def _rename_rules(renames: Sequence[str]) -> list[NameRule | ModuleRule]:
    """The same rules for any order of the options. A spelling that was given beats one that follows from another."""
    given: dict[str, str] = {}
    for old, new in map(_old_and_new, renames):
        if given.setdefault(old, new) != new:
            raise SyncbotError(f"--rename makes {old} both {given[old]} and {new}", "Give it one new name.")
    paths = {old: given.pop(old) for old in sorted(given) if is_module_path(old)}
    for old, new in list(given.items()):
        # The lower-case form covers the other cases too.
        if old.istitle() and new.istitle() and given.setdefault(old.lower(), new.lower()) == new.lower():
            del given[old]
    rules = [_rename_rule(old, given[old]) for old in sorted(given, key=lambda old: (not old.islower(), old))]
    for rule in rules:
        rule.forms = {old: given[old] for old, new in spellings(rule).items() if given.get(old, new) != new}
    return [*rules, *(rule for old, new in paths.items() for rule in module_path_rules(f"rename-{old}", old, new))]


def _rename_rule(old: str, new: str) -> NameRule:
    reason = f"The fork calls {old} {new}."
    return NameRule(id=f"rename-{old}", reason=reason, source=old, to=new, examples=[Example(before=old, after=new)])


def _rules(profile: Profile, renames: Sequence[str]) -> dict[str, bytes]:
    files = pack_files(profile.packs) | {"local.yaml": _LOCAL_RULES}
    if rules := _rename_rules(renames):
        files["renames.yaml"] = editing.dump(RuleFile(version=FORMAT_VERSION, rules=list(rules)))
    return files


def _config(
    profile: Profile, root: Path, upstream: Upstream, is_relative: bool, branch: FollowedBranch
) -> dict[str, Any]:
    source = upstream.source
    if not is_url(source):  # a relative path must hold from the top folder, wherever init ran
        folder = upstream.git.directory
        source = os.path.relpath(folder, root) if is_relative else str(folder)
    settings = {
        "name": project_name(source if is_url(source) else str(upstream.git.directory)),
        "source": source,
    } | profile.config.get("upstream", {})
    if branch.is_recorded:
        settings["branch"] = branch.name
    if source.startswith("https://"):
        settings.setdefault("url", source.removesuffix(".git"))
    data = {"version": FORMAT_VERSION, "name": root.name, **profile.config, "upstream": settings}
    msgspec.convert(data, Config, strict=False)
    return data  # as the profile has it, without the defaults that a struct would add


def adopt(
    directory: Path,
    source: str,
    at: str | None,
    profile_name: str | Profile | None = None,
    renames: Sequence[str] = (),
    branch: str | None = None,
) -> Adoption:
    """`source` is a URL, or a path from the current directory. `at` is the upstream commit that the fork has reached.

    Without `at`, the commit that fits the fork best is taken. Without `branch`, the one that the fork came from
    is followed.
    """
    root = work_tree_root(directory.absolute())
    require_own_files(Git(root))
    if (root / HOME).exists():
        raise SyncbotError(f"{root / HOME} exists already", f"Edit the files there, or remove {HOME} to start again.")
    profile = load_profile(profile_name)
    rules = RuleSet(_rules(profile, renames), RULES)
    upstream = Upstream(source, Path.cwd())
    branch = profile.config.get("upstream", {}).get("branch") if branch is None else branch
    followed, cutoff, fit = find_starting_point(Git(root), upstream, rules, at, branch)
    mirror = Mirror(upstream.git, cutoff, rules)  # refuses rules that send two paths to one

    adoption = Sync(cutoff=cutoff, date=datetime.date.today().isoformat(), fork=Git(root).resolve("HEAD"))
    files = {f"{RULES}/{name}": data for name, data in rules.files.items()}
    needed = [EntryName.of_gap(rule.gap) for rule in rules.rules if rule.gap]
    ledgers = ledgers_at(Moment.of(Git(root), mirror), whole_ledgers(current_edition(), profile), needed)
    files |= ledgers | ({PACK_RECORD: record_of(profile, ledgers).to_json()} if profile.name else {})
    files[CONFIG] = editing.dump(_config(profile, root, upstream, source.startswith("."), followed))
    files[History.FILE] = editing.dump(History(version=FORMAT_VERSION, syncs=[adoption]))
    with tempfile.TemporaryDirectory(dir=root, prefix=f"{HOME}-") as folder:
        for name, data in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        Path(folder, HOME).rename(root / HOME)
    return Adoption(str(root), upstream.source, cutoff, len(rules.rules), sorted(files), fit, followed)
