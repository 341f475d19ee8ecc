"""What a finished sync dropped or wants reviewed. The history has the merge's doubts; the rules' are found again."""

from collections.abc import Iterator, Sequence

import msgspec

from syncbot.audit.prs.coverage import span_of
from syncbot.audit.prs.report import PrReport
from syncbot.fork.merge_report import Notice
from syncbot.fork.state import ForkState
from syncbot.git.runner import SUBMODULE
from syncbot.git.upstream import Range
from syncbot.ledgers.history import Sync
from syncbot.merge.doubts import as_doubt
from syncbot.merge.notices import upstream_notices, worth_a_look
from syncbot.merge.own_text import own_text_rules


def notices_of_syncs(state: ForkState, finished: Sequence[Sync], prs: PrReport) -> list[Notice]:
    """Those of the rules are in the files that these pull requests changed."""
    paths = {file.path for pr in prs.prs if pr.merged for file in pr.files}
    spans = filter(None, (span_of(state, sync) for sync in finished))
    found = dict.fromkeys(notice for span in spans for notice in _notices_of_range(state, span, paths))
    known = set(map(as_doubt, found))
    recorded = dict.fromkeys(doubt for sync in finished for doubt in sync.doubts if doubt not in known)
    return [*found, *(Notice(**msgspec.structs.asdict(each)) for each in recorded)]


def _notices_of_range(state: ForkState, span: Range, paths: set[str]) -> Iterator[Notice]:
    """Under today's rules, and at their present lines. As in the merge, the fork's own sections have none."""
    old, new = state.mirror.at(span.old), state.mirror.at(span.new)
    changed = [
        path
        for path, file in new.files.items()
        if path in paths and file.source.mode != SUBMODULE and file.treatment in ("carried", "theirs")
        if path not in old.files or old.files[path].source != file.source
    ]
    translations = new.translations(changed)
    noted = [path for path, translation in translations.items() if worth_a_look(translation)]
    files = (mirror.files[path] for mirror in (old, new) for path in noted if path in mirror.files)
    sources = new.upstream.blobs(file.source.oid for file in files)
    for path in translations:
        ours = state.files.get(path)
        has_own_text = ours and own_text_rules(state.fork.rules, new.files[path].upstream_path, path)
        for notice in upstream_notices(path, old, new, sources, ours.data if ours else b""):
            if not (has_own_text and notice.text and notice.line is None):
                yield notice
