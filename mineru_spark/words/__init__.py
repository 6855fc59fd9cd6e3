"""The words and the drawn lines of a page, from its text layer or by OCR."""
