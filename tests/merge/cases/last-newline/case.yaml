# The fork only ended the last line.
statuses:
  a.txt: resolved
  b.txt: resolved
  c.txt: resolved
resolvers: [last-newline, last-newline, last-newline]
next: [same-change]
