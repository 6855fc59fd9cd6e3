"""The terms of an invoice, and the values that its XML gives for them."""
