"""A module for each kind of document. Each has functions that take a `Design` and give the page's `Part`."""
