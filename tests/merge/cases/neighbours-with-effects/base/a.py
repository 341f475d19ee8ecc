import os

os.chdir("a")
open("x")
