
NAME = 1
