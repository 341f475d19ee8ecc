# The fork had only translated the file, sorted its imports and formatted it.
init: --rename acme=zenith
statuses:
  a.py: resolved
resolvers: [removed]
