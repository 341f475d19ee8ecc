import os

import zenith

# Start ZENITH.
zenith.run(
    os.name,
    "x",
)
# Our nightly job needs this file.
B = 1
