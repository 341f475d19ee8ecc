# Each side added a function at the end.
statuses:
  a.py: resolved
resolvers: [insertions]
