import os

<<<<<<< ours
os.chdir("b")
open("x")
||||||| base
os.chdir("a")
open("x")
=======
os.chdir("a")
open("y")
>>>>>>> theirs
