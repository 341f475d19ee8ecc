# Both changed one line alike, but upstream also removed the line that the fork edited.
statuses:
  a.txt: conflict
