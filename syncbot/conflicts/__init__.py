"""Lists what is left of a merge in progress, and takes the answers of a person or a program."""
