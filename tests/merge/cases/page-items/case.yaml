# Each side added an item to a bullet list.
statuses:
  a.md: resolved
resolvers: [page-items]
