"""Executors have no code of the user's that could set up `logging`, so a variable does it."""

import logging
import os


def log_as_the_environment_asks() -> None:
    name = os.environ.get("MINERU_SPARK_LOG_LEVEL", "").strip().upper()
    if not name:
        return
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger = logging.getLogger("mineru_spark")
    logger.setLevel(name)
    logger.addHandler(handler)
