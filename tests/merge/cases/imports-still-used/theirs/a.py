import json

print(os.sep)
