import os
<<<<<<< ours
import xml.dom
||||||| base
=======
from formats import xml
>>>>>>> theirs
