"""Checks the ledgers, lists what needs a decision, and records decisions."""
