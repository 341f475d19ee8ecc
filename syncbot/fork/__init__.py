"""A fork: its checkout, config, ledgers and merge in progress."""

from syncbot.fork.repository import Fork

__all__ = ["Fork"]
