# In any other list, the order may matter.
statuses:
  a.py: conflict
