size: 1
seed: 3
