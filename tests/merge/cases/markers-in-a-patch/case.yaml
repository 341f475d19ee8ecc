# Markers that are a file's content are no conflict.
statuses:
  fix.patch: added
