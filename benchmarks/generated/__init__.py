"""Documents of known content, made from a seed and printed by real producers."""
