def start():
    return 1


def pause():
    return 2
