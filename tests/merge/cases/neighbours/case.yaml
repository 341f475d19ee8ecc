# Each side changed a statement of its own, and they share no name.
statuses:
  a.py: resolved
resolvers: [neighbours]
