"""Finds a document's fields from where its spans lie. Pairs are proposed generously, and learned trees choose."""
