# Upstream's edit and its new file arrive under the fork's name, beside the fork's own edit.
init: --rename acme=zenith
statuses:
  zenith/core.py: merged
  zenith/zenith_io.py: added
