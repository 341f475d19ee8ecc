# Both sides add one path. That one text holds the other proves nothing here.
statuses:
  a.txt: conflict
