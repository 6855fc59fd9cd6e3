"""The `mineru-spark` command."""

from mineru_spark.cli import documents, engines, records, upkeep  # noqa: F401  Each adds its commands to the app.
from mineru_spark.cli.shared import app

__all__ = ["app", "main"]


def main() -> None:
    app(prog_name="mineru-spark")
