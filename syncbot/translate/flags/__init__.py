"""TEMPORARY: see `index`."""
