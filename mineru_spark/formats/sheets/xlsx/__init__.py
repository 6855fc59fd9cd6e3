"""Excel's workbooks since 2007."""
