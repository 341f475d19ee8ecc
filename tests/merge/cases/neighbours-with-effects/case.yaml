# The calls share no name, but the first decides what the second opens.
statuses:
  a.py: conflict
