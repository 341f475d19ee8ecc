"""Audits each upstream pull request: whether its change survives upstream, and whether the fork has it."""
