"""One module for each verb of the command line; each is a thin layer over the library."""
