# Edits to neighbouring lines of code are only a suggestion.
statuses:
  a.py: conflict
