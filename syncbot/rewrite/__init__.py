"""The tools that rules edit a file with. Nothing here knows a kind of rule."""
