from os import getcwd, path, sep
