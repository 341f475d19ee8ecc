# The fork had wrapped the call and kept the name in it. Upstream removed it.
init: --rename acme=zenith
statuses:
  a.py: resolved
resolvers: [removed]
