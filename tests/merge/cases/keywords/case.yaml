# The sides changed different keyword arguments.
statuses:
  a.py: resolved
resolvers: [keywords]
