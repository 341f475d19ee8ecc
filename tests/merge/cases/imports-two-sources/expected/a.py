<<<<<<< ours
from pickle import loads
||||||| base
from json import loads
=======
from tomllib import loads
>>>>>>> theirs
