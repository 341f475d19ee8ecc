import os

os.chdir("b")
open("x")
