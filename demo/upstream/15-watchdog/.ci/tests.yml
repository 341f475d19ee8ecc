jobs:
  unit:
    - {test_file: test_settings.py}
  end-to-end:
    - {test_file: test_train.sh, num_gpus: 2}
    - {test_file: test_hang.sh, num_gpus: 1}
