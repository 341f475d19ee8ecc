"""Composes the two ends of a merge, so that it brings neither what the fork has picked nor what it leaves out.

Both go into the base. Git then sees a picked change as one that all three sides have, and a change that is left out as
one that the fork took back. That is also how later merges see it, and whatever builds on its lines is a conflict.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from syncbot.fork.merge_report import LeftOutCommit
from syncbot.fork.repository import Fork
from syncbot.fork.taken import TakenCommits
from syncbot.git.diffs import tree_diffs
from syncbot.git.history import Commit
from syncbot.git.runner import Git
from syncbot.git.upstream import Range
from syncbot.merge.landed_picks import landed_picks
from syncbot.merge.survival import surviving
from syncbot.rules.rule import Treatment
from syncbot.rules.ruleset import RuleSet
from syncbot.translate.mirror import Mirror

_IN_A_PICK: dict[Treatment, Treatment] = {"theirs": "carried", "dropped": "excluded"}
"""These would make a whole file as upstream has it, which is more than one pull request did."""


@dataclass
class Ends:
    """Paths are upstream's. By default the ends are just the range's two commits."""

    git: Git
    span: Range
    base: str | None = None
    theirs: str | None = None
    is_pick: bool = False
    left_out: list[LeftOutCommit] = field(default_factory=list)
    landed: list[str] = field(default_factory=list)
    in_base: set[str] = field(default_factory=set)
    """Those of the landed picks that the base has in whole."""
    has_picks_ahead: bool = False
    """Whether both ends have picks that the range does not bring."""
    lacking_paths: set[str] = field(default_factory=set)
    """The files that a commit which is left out, now or earlier, changed."""
    picked_paths: set[str] = field(default_factory=set)
    """The files of the picks that are still to come."""
    tangled: dict[str, list[str]] = field(default_factory=dict)
    """The files in which `theirs` still has lines of a commit that is left out, with the labels of those commits.

    An earlier commit of the range and a later one both changed the same lines, so they fit neither end.
    """
    untangled: str | None = None
    """`theirs` without those lines, and without what was built on them."""

    def mirrors(self, rules: RuleSet) -> tuple[Mirror, Mirror]:
        old = self.base_mirror(rules)
        return old, self.adjusted(old.at(self.span.new, self.theirs))

    def base_mirror(self, rules: RuleSet) -> Mirror:
        return self.adjusted(Mirror(self.git, self.span.old, rules, self.base))

    def adjusted(self, mirror: Mirror) -> Mirror:
        """A file that is as a rule overwritten with upstream's is merged, where that would undo a choice."""
        chosen = self.lacking_paths | self.picked_paths
        for path, file in mirror.files.items() if self.is_pick or chosen else ():
            if file.treatment in _IN_A_PICK and (self.is_pick or (file.is_in_fork and file.upstream_path in chosen)):
                mirror.files[path] = file._replace(treatment=_IN_A_PICK[file.treatment])
        return mirror


def ends_of_a_pick(fork: Fork, taken: TakenCommits, span: Range, pr: int | None) -> Ends:
    ends = Ends(fork.upstream.git, span, is_pick=True)
    if fork.upstream.git.is_ancestor(span.new, taken.cutoff):  # no later merge will bring what upstream did to it
        ends.git, (ends.base, ends.theirs) = taken.composer.git, taken.as_it_stands(span)
    else:
        _compose(taken, ends, landed_picks(fork, taken, span, pr), [])
    return ends


def ends_of_a_merge(
    fork: Fork, taken: TakenCommits, span: Range, commits: list[Commit], *, has_new_rules: bool
) -> Ends:
    ends, git = Ends(fork.upstream.git, span), fork.upstream.git
    bans = [(commit, ban) for commit in commits if commit.parent and (ban := taken.ban(commit))]
    ends.left_out = [
        LeftOutCommit(commit=each.id, label=each.label, title=each.title, why=ban.why) for each, ban in bans
    ]
    banned, landed = [commit for commit, _ in bans], landed_picks(fork, taken, span)
    ends.lacking_paths = {path for commit in (*taken.left_out, *banned) for path in commit.paths}
    to_come = (pick.span for pick in taken.picks if pick.is_at_hand and pick.span.new not in landed)
    paths = {each: {diff.path for diff in tree_diffs(git, *each)} for each in to_come}
    ends.picked_paths = {path for pick in taken.picks if pick.change for path in paths.get(pick.span, ())}
    touched = {path for commit in commits for path in commit.paths}
    crossed = [each for each in paths if paths[each] & touched]
    followed = taken.past_the_cutoff([fork.upstream.tip()]) if crossed and span.old == taken.cutoff else set()
    ahead = [each for each in paths if (each.new in followed if each in crossed else has_new_rules)]
    kept_out = [(it, surviving(taken, it, commits[commits.index(it) + 1 :])) for it in banned if it.id not in landed]
    ends.base = _without_reverted(taken, span, touched)
    _compose(taken, ends, landed, kept_out, ahead)
    return ends


def _without_reverted(taken: TakenCommits, span: Range, touched: set[str]) -> str | None:
    """The base without what the range takes back of the commits that were left out earlier."""
    concerned = [each for each in taken.left_out if each.parent and not touched.isdisjoint(each.paths)]
    if not concerned or span.old != taken.cutoff:
        return None
    base, history = span.old, taken.history(span.new)
    ids = [each.id for each in history]
    for commit in (each for each in reversed(concerned) if each.id in ids and span.old in ids):
        start = ids.index(commit.id) + 1
        then, now = (surviving(taken, commit, history[start:end]) for end in (ids.index(span.old) + 1, None))
        base = base if taken.composer.are_alike(then, now) else taken.composer.apply(Range(then, now), base).tree
    return None if base == span.old else base


def _compose(
    taken: TakenCommits,
    ends: Ends,
    landed: dict[str, Range],
    banned: list[tuple[Commit, str]],
    ahead: Sequence[Range] = (),
) -> None:
    """`banned` has each commit with the tree of what survives of it.

    `ahead` is picks past the range. In both ends, a revert on the way cannot take one out, and new rules reach it.
    """
    if not (landed or banned or ahead or ends.base):
        return
    composer, base, theirs = taken.composer, ends.base or ends.span.old, ends.span.new
    ends.git, ends.landed, ends.has_picks_ahead = composer.git, list(landed), bool(ahead)
    for pick in taken.picks:
        if pick.span.new in landed:
            base, clashes = composer.apply(landed[pick.span.new], base)
            ends.in_base |= set() if clashes else {pick.span.new}
        elif pick.span in ahead:
            clashes = composer.apply(pick.span, theirs).clashes  # there it stays the fork's own edit
            base, theirs = (composer.apply_outside(pick.span, each, clashes) for each in (base, theirs))
    rests = []
    for commit, tree in banned:
        assert commit.parent is not None
        before, base = base, composer.apply(Range(commit.parent, tree), base).tree
        # What builds on an earlier commit of the range does not fit the base, so it is taken out of the other end.
        fitted = composer.apply(Range(before, base), commit.parent).tree
        rests += [] if composer.are_alike(fitted, tree) else [(commit, Range(tree, fitted))]
    for end in [end for end in landed if banned and end not in ends.in_base]:  # it may build on one that is left out
        base = composer.apply(landed[end], base).tree
    ends.base = base
    ends.theirs = ends.untangled = theirs
    for commit, rest in reversed(rests):
        ends.theirs, clashes = composer.apply(rest, ends.theirs)
        ends.untangled = composer.apply(rest, ends.untangled, winner="theirs").tree
        for path in clashes:
            ends.tangled.setdefault(path, []).insert(0, commit.label)
