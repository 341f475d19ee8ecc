def wait():
    # In seconds.
    return 2
