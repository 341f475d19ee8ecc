"""What the fork does on purpose, as files under `.syncbot/ledgers/`."""
