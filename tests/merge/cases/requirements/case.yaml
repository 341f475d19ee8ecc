# The sides pinned different packages.
statuses:
  requirements.txt: resolved
resolvers: [requirements]
