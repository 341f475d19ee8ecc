"""Forks that are the shipped runtime plus the mirror: starting one, and keeping its copy of the runtime current."""
