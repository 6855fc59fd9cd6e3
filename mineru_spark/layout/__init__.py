"""Turns a page's words and rules into blocks, whatever kind of file they came from.

A reader (geometry.py, proposed.py) groups a PageContent's words into Regions. tables/ proposes readings of its
tables, and table_search.py has the judge choose. check.py marks the regions that may be misread, and filling/ makes a
Block of each. Distances are in points, or in ems, which are multiples of a font size.
"""
