"""Reading one page: its route, the model's part, and the checks on the result."""
