"""How a table block of a sheet notes the values that its cells store, which their text may only round or abbreviate.

The note has a line for each row and a tab between cells. A value is one of the letters below and then the number or
the ISO date. That of a text is empty.
"""

NUMBER = "n"
# A number that is shown multiplied or divided, as 0.15 is in "15%".
RESCALED = "r"
DATE = "d"
