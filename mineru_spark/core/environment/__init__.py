"""What importing the package sets up in a process: logging, writable folders, and no usage reports."""
