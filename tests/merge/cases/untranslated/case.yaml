# The fork had left upstream's name in two lines, and upstream removed one of them.
init: --rename acme=zenith
resolvers: [untranslated]
statuses:
  a.txt: resolved
