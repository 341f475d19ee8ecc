"""The rule format: what every rule has, the kinds of rule, and how a folder of rules is loaded."""
