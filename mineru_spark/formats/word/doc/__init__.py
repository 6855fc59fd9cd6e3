"""Word's binary files of 1997 to 2003. docvortex unpacks their text, styles and pictures."""
