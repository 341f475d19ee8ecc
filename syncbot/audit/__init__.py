"""Checks that the fork is its mirror plus what the ledgers explain."""
