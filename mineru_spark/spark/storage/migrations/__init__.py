"""Numbered steps that bring an older output up to date, so that all other code knows only today's format.

The step `vN_*.py` turns format N - 1 into format N. The version is recorded after the step, so a step that was killed
runs again, and must give the same result when it does.
"""

from collections.abc import Mapping
from typing import Any

from pyspark.sql import DataFrame

from mineru_spark.core.errors import UsageError
from mineru_spark.spark.storage.commits import finish_earlier_runs
from mineru_spark.spark.storage.declared import PUBLIC_TABLES
from mineru_spark.spark.storage.manifest import Manifest
from mineru_spark.spark.storage.migrations import format_1, v2_no_orphans, v3_cells_and_fields, v4_run_ids
from mineru_spark.spark.storage.migrations.step import Step
from mineru_spark.spark.storage.tables import Tables

STEPS: dict[int, Step] = {2: v2_no_orphans.STEP, 3: v3_cells_and_fields.STEP, 4: v4_run_ids.STEP}


def bring_up_to_date(tables: Tables, manifest: Manifest) -> None:
    """Finish the changes that killed runs had begun, and take every step that the output lacks.

    Raises UsageError, before anything changes, if the user has a table of a name that a step adds.
    """
    location, steps = tables.location, _steps_for(manifest.read())
    if not steps:
        return finish_earlier_runs(location, tables.format)
    for name in (name for step in steps.values() for name in step.new_tables):
        key = PUBLIC_TABLES[name].key
        if tables[name].exists() and not set(key) <= set(tables[name].stored_columns()):
            raise UsageError(f"The output has a table {name!r} of yours, and this release writes one. Rename yours.")
    with format_1.unfinished_changes(location) as unfinished:
        finish_earlier_runs(location, tables.format, unfinished)
    for version, step in steps.items():
        step.apply(tables)
        manifest.update(format_version=version, **dict.fromkeys(format_1.MARKS))  # None removes each mark


def read(tables: Tables, manifest: Manifest, name: str) -> DataFrame:
    """A table's rows. A table that a step has yet to add is computed, and nothing is written."""
    for step in _steps_for(manifest.read()).values():
        if name in step.new_tables:
            return step.new_tables[name](tables)
    return tables[name].read()


def _steps_for(manifest: Mapping[str, Any]) -> dict[int, Step]:
    if not manifest:
        return {}
    version = format_1.version_of(manifest) if manifest["format_version"] == 1 else manifest["format_version"]
    return {number: step for number, step in STEPS.items() if number > version}
