"""Shows a stored value as a cell's number format does. Each is compiled once, for millions of cells."""
