"""One edit of the fork, as `divergence` prints it."""

from typing import Literal, NamedTuple

import msgspec

EditKind = (
    Literal["layout", "comment", "order", "own-comment", "stale", "rule", "own"]
    | Literal["added", "missing", "moved", "binary", "mode", "line-ends"]
)
"""The second group is of whole files."""
Consent = Literal["own-comment", "unproved", "stale", "rule"]
"""What `restore --also` takes."""

_CONSENTS: dict[EditKind, Consent] = {"own-comment": "own-comment", "stale": "stale", "rule": "rule"}
_PROVABLE: tuple[EditKind, ...] = ("layout", "comment", "order", "own-comment")


class Judgement(NamedTuple):
    kind: EditKind
    proof: str | None = None
    remark: str | None = None

    @property
    def consents(self) -> list[Consent] | None:
        """What must be asked for before it is taken back; None if it never is."""
        needed = [_CONSENTS[self.kind]] if self.kind in _CONSENTS else []
        if self.kind in _PROVABLE:
            return needed if self.proof else [*needed, "unproved"]
        return needed or None


class ForkEdit(msgspec.Struct, kw_only=True):
    """Lines in which the fork differs from the mirror, or a difference of a whole file."""

    id: str
    path: str
    line: int | None
    place: str | None
    """The function or section around it."""
    kind: EditKind
    proof: str | None
    """Why taking it back cannot change behaviour."""
    remark: str | None
    """Why there is no proof, or what else there is to know."""
    protected: str | None
    """Why `restore` never touches it."""
    needs: list[Consent] | None
    """The values of `--also` with which `restore` takes it back; None if it does not."""
    fork: str
    mirror: str
    repeats: int = 1
    """How many edits have the same lines."""
    past_conflicts: int = 0
    waiting_conflicts: int = 0
    cost: float = 0.0
    """Its share of those conflicts: each is divided among the edits that are in it."""
    touches: int = 0
    """How many of upstream's commits changed these lines or their neighbours."""

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path
