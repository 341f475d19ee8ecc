# `syncbot init --runtime --profile slime-vime`: as for slime, and the project is renamed to vime.
version: 1
extends: slime
packs: [slime-vime/names.yaml]
config:
  name: vime
  upstream: {name: slime, url: "https://github.com/THUDM/slime"}
