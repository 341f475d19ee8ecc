# Each side added a name to __all__.
statuses:
  a.py: resolved
resolvers: [exports]
