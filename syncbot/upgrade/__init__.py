"""`engine upgrade`: compares two releases of the engine by their source, as far as the fork uses them."""
