"""Rules to mirror. Pure: bytes in; bytes, and a record of the rules that fired, out."""
