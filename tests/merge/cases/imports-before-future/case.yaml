# Joined, the fork's import would stand before one from __future__, which does not compile.
statuses:
  a.py: conflict
