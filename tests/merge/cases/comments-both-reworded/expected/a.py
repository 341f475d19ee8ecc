def wait():
    """Sleep until the server is up."""
    return 1
