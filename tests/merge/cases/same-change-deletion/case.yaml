# Upstream removed all that the fork removed, and more.
statuses:
  a.txt: resolved
resolvers: [same-change]
