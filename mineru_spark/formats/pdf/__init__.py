"""PDF files: opening, splitting and drawing them, and reading their pages. It all runs in the child process."""
