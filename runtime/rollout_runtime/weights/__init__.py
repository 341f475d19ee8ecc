"""Weight sync: the three methods, and the sequence that they share."""
