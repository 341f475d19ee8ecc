# Upstream's insertion holds the fork's.
statuses:
  a.txt: resolved
resolvers: [same-change]
