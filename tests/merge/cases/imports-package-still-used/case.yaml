# Upstream dropped `import os.path`, which is also what binds `os` for the fork.
statuses:
  a.py: resolved
resolvers: [imports]
