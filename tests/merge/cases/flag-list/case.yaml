# The sides changed different flags.
statuses:
  a.sh: resolved
resolvers: [flag-list]
