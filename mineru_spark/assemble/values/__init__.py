"""The rows of `cells` and `fields`, with their numbers."""
