"""From a PDF page's glyphs to the words that a person sees."""
