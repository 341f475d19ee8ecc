"""The fork's patches on the new release: whether each applies and, apart from that, whether it is still needed."""

import posixpath
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

from syncbot.audit.patches.applying import HunkResult, Scratch
from syncbot.audit.patches.audit import verdict_of
from syncbot.audit.patches.reading import FilePatch, PatchHunk, read_patch
from syncbot.audit.patches.report import PatchState
from syncbot.audit.patches.series import Series
from syncbot.audit.patches.source import EngineSource
from syncbot.errors import SyncbotError
from syncbot.fork.state import ForkState
from syncbot.ledgers.gaps import Gaps
from syncbot.system.encoding import decode, encode
from syncbot.text.python.bindings import absolute
from syncbot.text.python.summarize import summarize_module
from syncbot.text.source import SourceFile
from syncbot.upgrade.hunk_needs import need_of, overall_need
from syncbot.upgrade.python_modules import PackageFiles, module_name
from syncbot.upgrade.report import HunkNeed, HunkOutlook, PatchOutlook
from syncbot.upgrade.successors import Successors
from syncbot.upgrade.tracing import AbsentName, Tracer
from syncbot.upgrade.views import ReleaseView


class PatchTrials:
    """`old` and `new` are the two releases without patches."""

    def __init__(self, state: ForkState, old: ReleaseView, new: ReleaseView) -> None:
        self._state, self._old, self._new = state, old, new
        self._successors = Successors(old.tracer, new.tracer)
        self.series = [patch for patch in Series(state).patches if patch.present]
        self._parsed = {patch.path: _read(state, patch.path) for patch in self.series}
        self._inside, self._strip = self._base_of_paths()
        self.outlooks = self._try()

    def added_text(self) -> dict[str, str]:
        """For each patch, the paths of its new files and the lines that it adds."""
        return {
            path: "".join(
                f"{'' if file.old else file.path}\n{''.join(it for each in file.hunks for it in each.added)}"
                for file in files
            )
            for path, files in self._parsed.items()
        }

    def old_with_patches(self) -> ReleaseView:
        return self._patched(
            self._old, [each.path for each in self.outlooks if each.status not in ("unchecked", "unreadable")]
        )

    def new_with_patches(self) -> ReleaseView:
        """With those of them that have no conflict."""
        return self._patched(
            self._new, [each.path for each in self.outlooks if each.status in ("applies", "partly-upstream")]
        )

    def _patched(self, view: ReleaseView, paths: Sequence[str]) -> ReleaseView:
        scratch = self._scratch(view)
        for file in (file for path in paths for file in self._parsed[path]):
            scratch.apply(file)
        return view.patched([self._state.files[path].text for path in paths], self._texts(scratch))

    def _scratch(self, view: ReleaseView) -> Scratch:
        return Scratch(EngineSource(view.files.root / self._inside), self._strip)

    def _base_of_paths(self) -> tuple[str, int]:
        """A patch may be written for a checkout, for the folder above the package, or for the package's own."""
        paths = [file.old for files in self._parsed.values() for file in files if file.old]

        def base(inside: str) -> tuple[int, str, int]:
            source = EngineSource(self._old.files.root / inside)
            strip = source.folders_to_strip(paths)
            return sum(source.has("/".join(path.split("/")[strip:])) for path in paths), inside, strip

        return max(base(""), base(f"{self._old.files.package}/"), key=lambda each: each[0])[1:]

    def _in_release(self, path: str) -> str:
        return self._inside + "/".join(path.split("/")[self._strip :])

    def _try(self) -> list[PatchOutlook]:
        scratch, outlooks = self._scratch(self._new), []
        for patch in self.series:
            hunks: list[HunkOutlook] = []
            tried: list[HunkResult] = []
            for file in self._parsed[patch.path]:
                if not self._is_shipped(file):
                    detail = "this source of the engine has no such file"
                    hunks.append(
                        HunkOutlook(file=file.path, line=file.line, applies=None, needed="unknown", detail=detail)
                    )
                    continue
                tried += (results := scratch.apply(file))
                hunks += (self._outlook(file, hunk, result) for result, hunk in zip_longest(results, file.hunks))
            faults = self._faults(patch.path, scratch, {each.file for each in tried if each.status == "conflicts"})
            status = "unchecked" if hunks and not tried else verdict_of(tried)
            applies = status == "applies" if tried else None
            needed = overall_need(each.needed for each in hunks if each.applies is not None)
            outlooks.append(
                PatchOutlook(
                    path=patch.path,
                    status=status,
                    applies=applies,
                    needed=needed,
                    hunks=hunks,
                    faults=faults,
                    gaps=self._gaps_of(patch),
                )
            )
        return outlooks

    def _gaps_of(self, patch: PatchState) -> list[str]:
        """A gap may name a patch that the ledger of patches lacks."""
        names = {patch.path, posixpath.basename(patch.path)}
        naming = (gap.id for gap in self._state.ledgers.read(Gaps).walk() if names.intersection(gap.patches))
        return list(dict.fromkeys([*patch.gaps, *naming]))

    def _faults(self, patch: str, scratch: Scratch, conflicted: set[str]) -> list[str]:
        """Hunks can apply and still leave a module that fails. What it imports may be in a hunk that conflicts."""
        earlier = self._scratch(self._old)
        for file in (file for path in self._parsed for file in self._parsed[path]):
            earlier.apply(file)
        before, after = self._files_after(self._old, earlier), self._files_after(self._new, scratch)
        whole = (file.path for file in self._parsed[patch] if file.new and file.path not in conflicted)
        paths = {self._in_release(path) for path in whole if path.endswith(".py")}
        faults = partial(_module_faults, with_imports=not conflicted)
        return [
            f"{path} {fault}"
            for path in sorted(paths)
            for fault in sorted(faults(after, path) - faults(before, path) - faults(self._new.files, path))
        ]

    def _files_after(self, view: ReleaseView, scratch: Scratch) -> PackageFiles:
        return view.files.with_patched(self._texts(scratch))

    def _texts(self, scratch: Scratch) -> dict[str, str | None]:
        texts = {self._inside + path: text for path, text in scratch.texts().items()}
        return {path: text for path, text in texts.items() if path.startswith(f"{self._old.files.package}/")}

    def _is_shipped(self, file: FilePatch) -> bool:
        """A wheel has no tests, docs or C sources, and a patch may be for another project altogether."""
        path = self._in_release(file.old or file.path)
        top = path.partition("/")[0]
        is_known = any(EngineSource(view.files.root).has(path) for view in (self._old, self._new))
        return is_known or (top == self._old.files.package and not (self._inside and file.old))

    def _outlook(self, file: FilePatch, hunk: PatchHunk | None, result: HunkResult) -> HunkOutlook:
        needed: HunkNeed
        if result.status == "already-upstream":
            needed, detail = "no", f"the engine has it: {result.detail}"
        elif hunk is None or result.status == "unchecked":
            needed, detail = "yes" if result.status == "applies" else "unknown", result.detail
        else:
            path = self._in_release(file.old or file.path)
            now_at = self._now_at(path)
            old, new = _lines(self._old.files.root, path), _lines(self._new.files.root, now_at)
            needed, evidence = need_of(hunk, old, new, self._is_gained, applies=result.status == "applies")
            detail = evidence or (f"it applies ({result.detail})" if result.status == "applies" else result.detail)
            detail = detail if now_at == path else f"the file is now {now_at}" + (f"; {evidence}" if evidence else "")
        applies = None if result.status == "unchecked" else result.status == "applies"
        return HunkOutlook(file=result.file, line=result.line, applies=applies, needed=needed, detail=detail)

    def _is_gained(self, name: str) -> bool:
        was, now = (it.files.having(f"def {name}(") or name in it.files.class_homes for it in (self._old, self._new))
        return bool(now and not was)

    def _now_at(self, path: str) -> str:
        name = module_name(path)
        is_gone = name in self._old.files.paths and name not in self._new.files.paths
        moved = self._successors.module(name) if is_gone else None
        return (self._new.files.paths[moved.dotted] or path) if moved else path


def _read(state: ForkState, path: str) -> list[FilePatch]:
    """Nothing for a patch that cannot be read. `audit patches` says why."""
    try:
        return read_patch(state.files[path].data, path)
    except SyncbotError:
        return []


def _module_faults(files: PackageFiles, path: str, with_imports: bool) -> set[str]:
    summary = summarize_module(SourceFile(path, encode(files.text(module_name(path)))))
    tracer = Tracer(files)
    imported = (absolute(each.dotted, path) for each in summary.imports if with_imports and not each.guarded)
    return {
        *(["does not parse"] if summary.syntax_error else []),
        *(f"uses `{name}`, which is not defined" for name in summary.unbound if not summary.star_imports),
        *(f"imports `{each}`, which is gone" for each in imported if isinstance(tracer.dotted(each), AbsentName)),
    }


def _lines(root: Path, path: str) -> list[str]:
    return decode(EngineSource(root).read(path) or b"").split("\n")
