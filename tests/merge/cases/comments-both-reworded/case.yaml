# The side with fewer words of its own gives way, and is listed as dropped.
statuses:
  a.py: resolved
resolvers: [comments]
