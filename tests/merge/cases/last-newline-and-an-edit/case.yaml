# The fork ended the last line, and changed it too.
statuses:
  a.txt: conflict
