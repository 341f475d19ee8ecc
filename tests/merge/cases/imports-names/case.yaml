# Each side added a name to one import.
statuses:
  a.py: resolved
resolvers: [imports]
