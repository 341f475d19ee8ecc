import os

os.chdir("a")
open("y")
