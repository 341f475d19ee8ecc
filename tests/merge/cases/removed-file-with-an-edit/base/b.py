import acme
import os

# Start Acme.
acme.run(os.name, 'x')
B = 1
