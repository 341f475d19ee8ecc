# Upstream deletes a file that the fork left alone.
init: --rename acme=zenith
statuses:
  zenith.txt: deleted
