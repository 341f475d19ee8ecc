"""What syncbot needs of the machine: its cache, cores, terminal and shipped files."""
