"""Finds the input's files, as a DataFrame or as a stream."""
