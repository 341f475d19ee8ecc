def wait():
    # Seconds.
    return 2
