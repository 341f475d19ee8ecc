def start():
    return 1


def pause():
    return 2


def stop():
    return 3
