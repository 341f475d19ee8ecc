"""`rules update`: merges what this syncbot ships into the fork's rules, ledgers and config."""
