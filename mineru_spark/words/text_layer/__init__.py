"""Reads the visible words of a PDF page from its text layer, through PDFium."""
