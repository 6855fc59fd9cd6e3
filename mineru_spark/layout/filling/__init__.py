"""Makes a block's text and fields from the words in its region."""
