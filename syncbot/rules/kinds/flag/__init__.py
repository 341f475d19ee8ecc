"""Flag rules: first where a command shows the values, then every mention that is left."""
