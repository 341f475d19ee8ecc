"""Where imports with no counterpart are rewritten to: one module for each gap, which raises when imported."""
