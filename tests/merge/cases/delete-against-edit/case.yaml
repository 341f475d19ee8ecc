# Upstream deletes a file that the fork edited.
statuses:
  a.txt: conflict
