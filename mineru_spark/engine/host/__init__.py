"""Residence: starting an engine, watching it and serving it."""
