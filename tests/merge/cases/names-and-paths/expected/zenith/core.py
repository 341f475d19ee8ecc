NAME = "Zenith Pro"
STEP_1 = 1
STEP_2 = 2
STEP_3 = 3
STEP_4 = 4
STEP_5 = 5
STEP_6 = 6
EXTRA = 1
