"""The gaps that the new release may close or open again, and the rules that it voids or may make needless."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from syncbot.audit.engine.own_flags import fork_flags
from syncbot.fork.ledgers import LedgerSpot
from syncbot.fork.state import ForkState
from syncbot.ledgers.gaps import Gap, Gaps
from syncbot.rulecheck.targets import wrong_targets
from syncbot.rules.advice import Hints
from syncbot.rules.kinds.flag_family import FlagFamilyRule
from syncbot.rules.rule import Rule
from syncbot.text.wording import listing
from syncbot.upgrade.report import LedgerOutlook, PatchOutlook
from syncbot.upgrade.setting_breaks import SurfaceAudit
from syncbot.upgrade.views import ReleaseView

_NAMES_SHOWN = 4


class LedgerOutlooks:
    """`old` and `new` are the two releases without patches."""

    def __init__(self, state: ForkState, old: ReleaseView, new: ReleaseView) -> None:
        self._state, self._title = state, new.title
        self._was, self._now = _names(old), _names(new)

    def gaps(self, patches: Sequence[PatchOutlook]) -> list[LedgerOutlook]:
        ledgers = self._state.ledgers
        return [
            LedgerOutlook(
                id=gap.id,
                outlook="may-close" if closes else "may-reopen",
                message=f"{gap.capability}: {reason}",
                path=Gaps.FILE,
                line=spot.document.line(*spot.location),
            )
            for gap, spot in _with_spots(ledgers.top(Gaps), "gaps", ledgers.read(Gaps).gaps)
            for closes, reason in self._about(gap, [each for each in patches if gap.id in each.gaps])
        ]

    def _about(self, gap: Gap, patches: list[PatchOutlook]) -> Iterator[tuple[bool, str]]:
        prefixes = [each for rule in self._state.fork.rules.of(FlagFamilyRule) for each in (rule.source, rule.to)]
        flags = (
            f"--{flag.removeprefix(each)}" for flag in gap.flags for each in (*prefixes, "--") if flag.startswith(each)
        )
        patterns = [each.lower() for each in (*gap.look_for, *flags)]

        def matching(names: set[str]) -> list[str]:
            found = (name for name in names if any(fnmatchcase(name.lower(), each) for each in patterns))
            return sorted(found, key=lambda name: ("." in name, name))

        if gap.is_active and (gained := matching(self._now - self._was)):
            yield True, f"{self._title} gains {listing(gained, _NAMES_SHOWN)}"
        if not gap.is_active and (lost := matching(self._was - self._now)):
            yield False, f"{self._title} lacks {listing(lost, _NAMES_SHOWN)}"
        for patch in patches if gap.is_active else ():
            if patch.needed in ("no", "probably-not"):
                yield True, f"{self._title} seems to have all of {patch.path}"
            elif patch.status == "conflicts":
                yield False, f"{patch.path} provides it, and does not apply"

    def rules(
        self, audit: SurfaceAudit, before: ReleaseView, after: ReleaseView, gaps: Sequence[LedgerOutlook]
    ) -> list[LedgerOutlook]:
        """`before` and `after` have the fork's patches."""
        rules, config = self._state.fork.rules, self._state.fork.config.engine or audit.config
        wrong = [
            {
                (each.rule, each.message.replace(view.title, after.title)): None
                for each in wrong_targets(rules, config, view.surface, audit.engine(view.surface).shared(fork_flags))
            }
            for view in (before, after)
        ]
        found = [(rule, True, message) for rule, message in wrong[1] if (rule, message) not in wrong[0]]
        closing = {each.id for each in gaps if each.outlook == "may-close"}
        for rule in rules.rules:
            if gained := sorted(_worked_around(rule) & (self._now - self._was)):
                found.append(
                    (rule.id, False, f"{self._title} has {listing(gained, _NAMES_SHOWN)}, as upstream's engine does")
                )
            elif rule.gap in closing:
                found.append((rule.id, False, f"it points to the gap {rule.gap}, which may close"))
        return [
            LedgerOutlook(
                id=rule,
                outlook="void" if is_void else "may-be-needless",
                message=message,
                path=rules.origins[rule].file,
                line=rules.origins[rule].line,
            )
            for rule, is_void, message in found
        ]


def _names(view: ReleaseView) -> set[str]:
    replies = (part for route in view.guide.replies for part in view.endpoints.reply_parts(route))
    requests = (part for route in view.guide.replies for part in view.endpoints.request_parts(route))
    names = view.surface.names() - set(view.surface.unread_variables)
    return names.union(*(part.fields for part in (*replies, *requests)))


def _worked_around(rule: Rule) -> set[str]:
    """The flags, variables and routes of upstream's engine that a rule drops, questions or renames."""
    hints = Hints()
    rule.advise(hints, str)
    advised = (hints.flags | hints.variables | hints.routes).items()
    return {name for name, advice in advised if advice.target != name}


def _with_spots(spot: LedgerSpot, key: str, gaps: list[Gap]) -> Iterator[tuple[Gap, LedgerSpot]]:
    for gap, inner in spot.each(key, gaps):
        yield gap, inner
        yield from _with_spots(inner, "items", gap.items)
