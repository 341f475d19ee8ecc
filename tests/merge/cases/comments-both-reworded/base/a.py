def wait():
    """Wait."""
    return 1
