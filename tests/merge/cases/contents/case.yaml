# Upstream added a page beside one that the fork took out.
statuses:
  index.rst: resolved
resolvers: [contents]
