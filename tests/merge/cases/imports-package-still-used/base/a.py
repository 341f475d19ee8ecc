import os.path
import re

print(1)
