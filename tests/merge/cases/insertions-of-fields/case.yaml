# The order of fields is the order of positional arguments.
statuses:
  a.py: conflict
