"""What the audit is told about a fork's engine."""

from dataclasses import dataclass, field
from pathlib import Path

from syncbot.engine.config import EngineConfig
from syncbot.engine.surface import Surface
from syncbot.rules.advice import Hints


@dataclass(frozen=True)
class EngineSetup:
    config: EngineConfig
    folders: tuple[Path, ...]
    """Where its snapshots lie."""
    hints: Hints = field(default_factory=Hints)
    surface: Surface | None = None
    """One to check against in place of that of the pinned release with the fork's patches."""
