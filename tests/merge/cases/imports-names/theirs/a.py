from os import getcwd, path
