"""Accounts for every change: what either side added or removed is in the result at its place, or is listed."""
