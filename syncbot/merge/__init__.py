"""Moves the upstream side forward: plans a three-way merge of two mirrors with the fork, and carries it out."""
