# The same for keys, and for the variables of a script.
statuses:
  a.sh: resolved
  a.yaml: resolved
resolvers: [neighbours, neighbours]
