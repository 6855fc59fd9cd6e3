"""Archives, and single files that are compressed or signed."""
