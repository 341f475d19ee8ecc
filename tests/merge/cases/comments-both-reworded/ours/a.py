def wait():
    """Wait here."""
    return 1
