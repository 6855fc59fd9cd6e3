"""Accuracy on each set of documents, beside liteparse's, and how often the status tells the truth."""
