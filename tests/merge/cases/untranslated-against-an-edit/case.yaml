# The fork may have kept upstream's name on purpose, and upstream edited that line.
init: --rename acme=zenith
statuses:
  a.txt: conflict
