"""Weighs the evidence of a pull request's files. What it does decides, and not what comes along with that."""

from collections import Counter
from collections.abc import Iterable, Sequence

from syncbot.audit.prs.report import LACKING, FileEvidence, PrDisposition
from syncbot.audit.prs.roles import RANKS, role_of
from syncbot.fork.ci_config import CiConfig
from syncbot.text.wording import first_few

_FILES_NAMED = 3


def weigh(files: Sequence[FileEvidence], is_merged: bool, config: CiConfig) -> tuple[PrDisposition, str]:
    """The disposition, and a line that says why."""
    roles = {file.path: role_of(file.path, config) for file in files}
    telling = [file for file in files if _is_telling(file)]
    first = min((RANKS[roles[file.path]] for file in telling), default=None)
    leading = [file for file in telling if RANKS[roles[file.path]] == first]
    verdict = _combined(files, leading)
    summary = _summary(verdict, files, leading)
    if not is_merged and verdict != "waiting-on-gap" and not (verdict == "ported" and _has_arrived(files)):
        return "waiting", f"not merged yet{_outlook(verdict, summary, files)}"
    arrived = dict.fromkeys(roles[file.path] for file in files if _has_arrived([file]))
    if is_merged and arrived and not _has_arrived(leading):
        summary += f"; only its {' and '.join(arrived)} arrived"
    return verdict, summary


def _outlook(verdict: PrDisposition, summary: str, files: Sequence[FileEvidence]) -> str:
    if any(file.found for file in files):
        return "; the fork has a part of it"
    if verdict == "superseded":
        return f"; superseded {summary}"
    return f"; it will be {verdict}: {summary}" if verdict in ("held", "excluded") else ""


def _is_telling(file: FileEvidence) -> bool:
    """Whether anything of the change to this file is left to have or to lack."""
    return _has_arrived([file]) or not (file.disposition in ("ported", "superseded") or file.is_moot)


def _has_arrived(files: Iterable[FileEvidence]) -> bool:
    return any(
        file.disposition == "partly-ported"
        or (file.found + file.removed > 0 and file.disposition == "ported")
        or (file.found > 0 and file.is_owned_and_lacking)
        for file in files
    )


def _combined(files: Sequence[FileEvidence], leading: Sequence[FileEvidence]) -> PrDisposition:
    kinds, leading_kinds = ({file.disposition for file in each} for each in (files, leading))
    if kinds.intersection(LACKING):
        return "partly-ported" if _has_arrived(leading if leading_kinds.intersection(LACKING) else files) else "omitted"
    if "waiting-on-gap" in kinds:
        return "waiting-on-gap"
    if _has_arrived(leading):
        return "partly-ported" if any(file.is_owned_and_lacking for file in leading) else "ported"
    ranked: tuple[PrDisposition, ...] = ("held", "superseded", "ported", "excluded")
    return next((kind for kind in ranked if kind in (leading_kinds or kinds)), "ported")


def _summary(verdict: PrDisposition, files: Sequence[FileEvidence], leading: Sequence[FileEvidence]) -> str:
    if verdict in LACKING:
        paths = [file.path for file in files if file.disposition in LACKING]
        paths += [file.path for file in leading if file.is_owned_and_lacking]
        return f"lacking in {first_few(paths, _FILES_NAMED)}"
    deciding = [file for file in files if file.disposition == verdict]
    if verdict == "superseded":
        return f"by {', '.join(dict.fromkeys(label for file in deciding for label in file.superseded_by))}"
    if verdict != "ported":
        causes = (f"rule {file.rule}" if file.rule and not file.gap else file.detail for file in deciding)
        return "; ".join(dict.fromkeys(causes))
    if files and not any(file.found for file in files):
        return deciding[0].detail
    kinds = Counter(file.disposition.replace("-", " ") for file in files)
    return f"files: {', '.join(f'{number} {kind}' for kind, number in kinds.most_common())}" if files else "no files"
