def wait():
    # In seconds.
    return 1
