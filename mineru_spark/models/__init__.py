"""How to ask each kind of model about a page, and how to read its answers as blocks. One module is one protocol."""
