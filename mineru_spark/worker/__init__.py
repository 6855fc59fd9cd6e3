"""What a Spark task does to its rows, as plain Python that needs no JVM."""
