jobs:
  unit:
    - {test_file: test_settings.py}
