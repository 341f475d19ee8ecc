# The undefined name is there with either side of the block, so the answer stands and the fault is reported.
statuses:
  a.py: resolved
resolvers: [neighbours]
exit: 1
