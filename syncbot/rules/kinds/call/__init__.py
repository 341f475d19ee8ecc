"""The rules that need Python syntax. LibCST finds the places; the original text is spliced there."""
