"""Makes a block's text and spans from the words in its region."""
