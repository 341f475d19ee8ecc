# The fork reworded a comment, and upstream changed the code below it.
statuses:
  a.py: resolved
resolvers: [comments]
