"""What a tree of Python files defines and uses, learnt without importing any of it."""
