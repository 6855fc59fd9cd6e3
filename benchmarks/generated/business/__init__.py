"""One-page business documents of known content, in many styles. `files.py` writes them and describes their truth."""
