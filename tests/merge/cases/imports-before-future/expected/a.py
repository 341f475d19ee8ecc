<<<<<<< ours
import os
||||||| base
=======
from __future__ import annotations
>>>>>>> theirs

NAME = 1
