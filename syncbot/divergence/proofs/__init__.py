"""Shows that two versions of a file behave the same, or says why that cannot be shown."""
