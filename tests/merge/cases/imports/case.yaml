# Each side added an import.
statuses:
  a.py: resolved
resolvers: [imports]
