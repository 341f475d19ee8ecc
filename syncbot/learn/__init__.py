"""Learns from an existing fork: the rules that explain it, and the upstream commit that it has reached."""
