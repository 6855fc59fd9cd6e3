"""The incremental run: what is pending, planning, parsing, publishing and progress."""
