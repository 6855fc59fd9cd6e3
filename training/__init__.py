"""Trains the small models that the package ships as data files."""
