"""The rule format: its structs, how a folder of rules is loaded, and how rules are tested."""
