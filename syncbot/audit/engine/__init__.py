"""What the checks against the engine's surface share."""
