"""Spark's Python daemon, with our imports done first. The workers that it forks then share them."""

import gc
import os
import runpy
import sys
from contextlib import redirect_stdout
from importlib import import_module

import numpy as np

if __name__ == "__main__":
    with redirect_stdout(sys.stderr):  # the JVM reads the daemon's port there
        import_module("mineru_spark.spark.udfs")
    # Else every worker would draw the same numbers, also in the user's own UDFs.
    os.register_at_fork(after_in_child=np.random.seed)
    # Spark collects garbage after each task, which would walk and copy all that was imported.
    gc.freeze()
    runpy.run_module("pyspark.daemon", run_name="__main__")
