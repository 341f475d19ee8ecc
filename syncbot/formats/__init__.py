"""How files that people edit are read and changed, and what a finding is."""
