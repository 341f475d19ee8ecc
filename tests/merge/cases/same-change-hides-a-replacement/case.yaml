# Upstream replaced a line. The fork has that new line too, but it also kept the old one, edited.
statuses:
  a.txt: conflict
