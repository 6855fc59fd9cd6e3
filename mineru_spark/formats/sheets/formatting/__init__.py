"""Shows a stored value as a cell's number format does. A format is compiled once, since a sheet has millions of cells."""
