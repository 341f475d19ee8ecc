<<<<<<< ours
A = 2
B = 1
||||||| base
A = 1
B = 1
=======
A = 1
B = 2
>>>>>>> theirs
