# Upstream dropped an import that the fork still uses.
statuses:
  a.py: resolved
resolvers: [imports]
