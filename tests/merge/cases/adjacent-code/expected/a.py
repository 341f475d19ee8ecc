<<<<<<< ours
A = 2
B = A
||||||| base
A = 1
B = A
=======
A = 1
B = -A
>>>>>>> theirs
