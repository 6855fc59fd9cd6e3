"""The rows of `chunks`."""
