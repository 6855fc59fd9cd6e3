"""What a language model is asked about doubtful values, and what is made of its answers."""
