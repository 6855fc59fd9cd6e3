"""Sets up logging from a variable, since executors run no code of the user's that could do it."""

import logging
import os


def log_as_the_environment_asks() -> None:
    """Prints the package's log from the level in MINERU_SPARK_LOG_LEVEL up, if that is set."""
    name = os.environ.get("MINERU_SPARK_LOG_LEVEL", "").strip().upper()
    if not name:
        return
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger = logging.getLogger("mineru_spark")
    logger.setLevel(name)
    logger.addHandler(handler)
