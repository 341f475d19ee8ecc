# The fork only wrapped the call.
statuses:
  a.py: resolved
resolvers: [formatting]
