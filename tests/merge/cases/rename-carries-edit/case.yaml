# Upstream renames a file that the fork edited.
init: --rename acme=zenith
statuses:
  zenith/new.py: renamed
