# The fork's line holds upstream's edit, but on real history maintainers often chose upstream's line.
statuses:
  a.txt: conflict
