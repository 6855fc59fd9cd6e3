"""The kinds of input file."""
