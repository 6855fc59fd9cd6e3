"""Stage-level scheduling, so that only the model's stage holds GPUs."""

import math
import warnings

from pyspark.resource import ExecutorResourceRequests, ResourceProfile, ResourceProfileBuilder, TaskResourceRequests
from pyspark.sql import DataFrame, SparkSession

from mineru_spark.core.options import Options
from mineru_spark.spark.cluster import is_local
from mineru_spark.spark.versions import with_profile


def on_gpus(rows: DataFrame, options: Options) -> DataFrame:
    """The same rows, in a stage whose tasks get `gpus_per_task`."""
    spark, share = rows.sparkSession, options.gpus_per_task
    if not (share and options.uses_model):
        return rows
    if is_local(spark):
        warnings.warn("gpus_per_task is ignored in local mode, where every visible GPU is used.", stacklevel=1)
        return rows
    return with_profile(rows, lambda: _profile(spark, share, options))


def _profile(spark: SparkSession, share: float, options: Options) -> ResourceProfile:
    """A resource profile that gives each task this share of a GPU."""
    name = options.gpu_resource
    profile = ResourceProfileBuilder().require(TaskResourceRequests().cpus(1).resource(name, share))
    # Without dynamic allocation, Spark can only pick among the executors that it has.
    if spark.conf.get("spark.dynamicAllocation.enabled", None) == "true":
        executors = ExecutorResourceRequests().cores(int(spark.conf.get("spark.executor.cores", None) or 1))
        profile.require(executors.resource(name, math.ceil(share), options.gpu_discovery_script, options.gpu_vendor))
    return profile.build
