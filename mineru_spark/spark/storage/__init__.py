"""An output: its tables in each format, its file system and its lock."""
