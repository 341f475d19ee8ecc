# A removal does not hold an edit of the same line.
statuses:
  a.txt: conflict
