"""Runs the command as `python -m mineru_spark`."""

from mineru_spark.cli import main

main()
