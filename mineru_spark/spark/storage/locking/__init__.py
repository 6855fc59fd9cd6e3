"""Keeps an output to one writer at a time."""
