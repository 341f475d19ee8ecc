"""The fork's own edits: what each costs, taking the needless ones back, and offering the others to upstream."""
