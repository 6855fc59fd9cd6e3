"""Lists of objects, such as an invoice's lines: their tables, rows and columns."""
