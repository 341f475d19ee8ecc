# The fork has upstream's edit, and one of its own on the same line.
statuses:
  a.txt: resolved
resolvers: [already-ported]
