"""Proposes readings of a page's tables, generously, for the judge to choose from.

An area is a run of lines that may be a table (areas.py). Each area is read in several ways (readings.py).
"""
