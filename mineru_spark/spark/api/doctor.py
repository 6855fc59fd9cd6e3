"""`mineru-spark doctor`: whether the driver and each executor have what a run needs."""

import json
import os
import pickle
import re
import subprocess
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from mineru_spark.core.errors import UsageError
from mineru_spark.core.options import Options
from mineru_spark.spark.api.session import JAVA_ADVICE, command_session
from mineru_spark.spark.cluster import is_local, task_heap_mb, task_slots
from mineru_spark.spark.gpu_stage import on_gpus
from mineru_spark.spark.storage.formats.registry import FORMATS
from mineru_spark.spark.versions import least_java
from mineru_spark.worker import checkup
from mineru_spark.worker.checkup import Finding

_NOT_INSTALLED = "Install mineru-spark in the executors' Python, or name one that has it in spark.pyspark.python."


def examine(
    options: Options, remote: str | None, conf: Mapping[str, str] | None = None, *, deep: bool = False
) -> dict[str, list[Finding]]:
    """Check the driver and each executor, and return the findings by place. Only executors need a model."""
    has_own_jvm = not (remote or os.environ.get("SPARK_REMOTE"))
    needed_to_start = [*([_java()] if has_own_jvm else []), *_formats(options)]
    driver = [*checkup.machine(), *needed_to_start]
    if any(each.remedy for each in needed_to_start):
        return {"driver": driver}
    with ExitStack() as stack:
        try:
            spark = stack.enter_context(command_session(format=options.format, remote=remote, conf=conf))
            where = "local mode" if is_local(spark) else "a cluster"
            driver.append(Finding("Spark", f"{spark.version}, {where}, {task_slots(spark)} task slots"))
            return {"driver": driver, **_executors(spark, options, deep)}
        except UsageError:
            raise
        except Exception as error:
            remedy = "Check the master or --remote, and that the executors' Python is the driver's version."
            return {"driver": [*driver, Finding("Spark", " ".join(str(error).split())[:400], remedy)]}


def _java() -> Finding:
    """Whether a Java that is new enough for Spark is installed."""
    program = os.path.join(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java"
    try:
        said = subprocess.run([program, "-version"], capture_output=True, text=True, check=False).stderr
    except OSError:
        return Finding("Java", f"{program} is missing", JAVA_ADVICE)
    found = re.search(r'version "((\d+)[^"]*)', said)
    return Finding(
        "Java", found[1] if found else said, None if found and int(found[2]) >= least_java() else JAVA_ADVICE
    )


def _formats(options: Options) -> Iterator[Finding]:
    """Whether the package of each table format is installed."""
    # A cluster brings its own.
    is_ours = not {"PYSPARK_GATEWAY_PORT", "SPARK_REMOTE"} & set(os.environ)
    for name, tables in FORMATS.items():
        if not tables.PACKAGE:
            continue
        if found := checkup.installed(tables.PACKAGE):
            yield Finding(name.title(), found)
        else:
            remedy = f"Install the extra {name!r}." if options.format == name and is_ours else None
            yield Finding(name.title(), f"{tables.PACKAGE} is not installed; only format {name!r} needs it", remedy)


def _executors(spark: SparkSession, options: Options, deep: bool) -> dict[str, list[Finding]]:
    """Run the checks in a task on every slot, and return the findings by executor."""
    # This function travels by value and names nothing of ours, so that it also runs where the package is missing.
    pickled, remedy, trial_id = pickle.dumps(options), _NOT_INSTALLED, uuid.uuid4().hex if deep else None

    def report(_: int) -> str:
        import socket
        import sys
        import time

        from pyspark import TaskContext

        time.sleep(1)  # so that no slot takes two tasks while another has none
        try:
            from mineru_spark.worker.checkup import executor_report
        except ImportError as error:
            return json.dumps([socket.gethostname(), [["mineru-spark", f"{error}, in {sys.executable}", remedy]]])
        context = TaskContext.get()
        resources = {name: each.addresses for name, each in context.resources().items()} if context else {}
        return executor_report(pickle.loads(pickled), resources, trial_id)

    slots = task_slots(spark)
    tasks = on_gpus(spark.range(slots, numPartitions=slots), options)
    java_version = F.expr("java_method('java.lang.System', 'getProperty', 'java.version')")
    reports = tasks.select(F.udf(report, "string", useArrow=False)("id"), java_version).collect()
    heap = Finding("heap", f"{task_heap_mb(spark)} MB")
    places: dict[str, list[Finding]] = {}
    for text, java in sorted(reports):
        place, listed = json.loads(text)
        findings = [Finding(*each) for each in listed]
        general = [*(each for each in findings if each.subject != checkup.TRIAL), Finding("Java", java), heap]
        places.setdefault(f"executor {place}", general).extend(
            each for each in findings if each.subject == checkup.TRIAL
        )
    return places
