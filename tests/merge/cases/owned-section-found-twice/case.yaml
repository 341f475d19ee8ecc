# Upstream added a line that looks like the section's start. The fork's section stays where it is.
statuses:
  image.txt: merged
