# An underline of seven = is not the middle marker.
statuses:
  a.rst: conflict
