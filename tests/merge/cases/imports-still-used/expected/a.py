import json
import os
import sys

print(os.sep)
