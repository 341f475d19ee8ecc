# `import xml.dom` binds `xml`, and so does the other side.
statuses:
  a.py: conflict
