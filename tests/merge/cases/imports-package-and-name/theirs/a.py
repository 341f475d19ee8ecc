import os
from formats import xml
