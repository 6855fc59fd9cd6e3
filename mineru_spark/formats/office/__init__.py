"""Office files, HTML and EPUB, through the readers of docvortex. They need no model, and have no boxes."""
