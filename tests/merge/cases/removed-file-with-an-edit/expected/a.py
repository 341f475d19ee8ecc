import os

import zenith

# Start ZENITH.
zenith.run(
    os.name,
    "y",
)
