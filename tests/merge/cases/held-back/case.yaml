# Changes to owned and excluded files and to engine patches are listed, and not applied.
statuses:
  README.md: held
  blog/one.md: held
  blog/two.md: held
  engine.patch: held
