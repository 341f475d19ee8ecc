# The joined call would name a keyword twice, which parses but does not compile.
statuses:
  a.py: conflict
