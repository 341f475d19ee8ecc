size: 1
seed: 1
