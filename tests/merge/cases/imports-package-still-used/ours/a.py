import os.path
import sys

print(os.sep)
