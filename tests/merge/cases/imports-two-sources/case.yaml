# One name would come from two modules.
statuses:
  a.py: conflict
