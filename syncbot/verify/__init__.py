"""The one gate: every check that a commit of the fork must pass, and the record of its runs."""
