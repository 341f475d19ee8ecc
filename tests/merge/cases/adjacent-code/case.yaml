# Neighbouring statements that share a name are only a suggestion.
statuses:
  a.py: conflict
