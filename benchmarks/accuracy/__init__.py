"""Accuracy on each set of documents, beside other readers', and how often the status tells the truth."""
