size: 2
seed: 3
