# Each side added a flag to adjacent strings.
statuses:
  a.py: resolved
resolvers: [flag-list]
