"""The page on which a person checks extracted values, and its server. It knows nothing of Spark."""
