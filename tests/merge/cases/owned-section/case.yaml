# The fork keeps its section, and the next line still follows upstream.
statuses:
  a.md: merged
