def wait():
    # Seconds.
    return 1
