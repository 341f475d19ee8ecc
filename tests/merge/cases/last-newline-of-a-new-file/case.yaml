# Both sides added the file, and one left its last line open.
statuses:
  a.txt: resolved
resolvers: [last-newline]
