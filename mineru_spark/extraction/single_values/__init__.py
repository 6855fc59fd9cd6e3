"""The search for a field's candidates on the pages, and the choice among them."""
