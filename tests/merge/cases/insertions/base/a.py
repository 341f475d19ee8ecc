def start():
    return 1
