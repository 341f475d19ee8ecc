"""What the rules dropped or want reviewed in a finished sync. The history does not keep that, so it is found again."""

from collections.abc import Iterator

from syncbot.fork.merge_report import Notice
from syncbot.fork.state import ForkState
from syncbot.git.upstream import Range
from syncbot.merge.notices import upstream_notices, worth_a_look


def notices_of_range(state: ForkState, span: Range, paths: set[str]) -> Iterator[Notice]:
    """Under today's rules, for the files at these paths that the fork has, and at their present lines."""
    old, new = state.mirror.at(span.old), state.mirror.at(span.new)
    changed = [
        path
        for path, file in new.files.items()
        if path in paths and path in state.files and file.treatment in ("carried", "theirs")
        if path not in old.files or old.files[path].source != file.source
    ]
    translations = new.translations(changed)
    noted = [path for path, translation in translations.items() if worth_a_look(translation)]
    files = (mirror.files[path] for mirror in (old, new) for path in noted if path in mirror.files)
    sources = new.upstream.blobs(file.source.oid for file in files)
    for path in translations:
        yield from upstream_notices(path, old, new, sources, state.files[path].data)
