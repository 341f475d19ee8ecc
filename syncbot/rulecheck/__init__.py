"""Tests a fork's rules: their examples, what they write, and whether they are used."""
