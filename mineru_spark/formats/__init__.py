"""The kinds of input file. `registry` lists them, and `windows` reads the pieces that they are split into."""
