"""Brings a fork under syncbot: one that exists, a new one on the runtime, or the demo's."""

from syncbot.adoption.existing_fork import Adoption, adopt
from syncbot.rules.profiles import Profile

__all__ = ["Adoption", "Profile", "adopt"]
