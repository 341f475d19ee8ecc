"""Reads text. Each syntax has one reader here, which all other packages use."""
