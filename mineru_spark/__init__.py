"""PDFs in a lakehouse to Markdown and block tables, with Spark and a resident document VLM."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mineru_spark.core.environment.folders import move_hub_cache_if_needed
from mineru_spark.core.environment.logs import log_as_the_environment_asks
from mineru_spark.core.environment.usage_reports import turn_off_usage_reports

if TYPE_CHECKING:
    from mineru_spark.core.errors import EngineError, LedgerError, MineruSparkError, OutputBusyError, UsageError
    from mineru_spark.core.options import Options
    from mineru_spark.engine.checkpoints import prepare_pipeline
    from mineru_spark.spark.api.estimate import estimate
    from mineru_spark.spark.api.export import export
    from mineru_spark.spark.api.forget import forget
    from mineru_spark.spark.api.frames import assemble_documents, explode_blocks, explode_pages, parse_pages
    from mineru_spark.spark.api.maintain import maintain
    from mineru_spark.spark.api.parse import Run, parse
    from mineru_spark.spark.api.preview import preview
    from mineru_spark.spark.api.read import read_pdfs
    from mineru_spark.spark.api.session import get_spark
    from mineru_spark.spark.api.sql import parse_document, register
    from mineru_spark.spark.api.stream import parse_stream
    from mineru_spark.spark.storage.output import open_output
    from mineru_spark.worker.one_file import parse_file

__all__ = [
    "EngineError",
    "LedgerError",
    "MineruSparkError",
    "Options",
    "OutputBusyError",
    "Run",
    "UsageError",
    "assemble_documents",
    "estimate",
    "explode_blocks",
    "explode_pages",
    "export",
    "forget",
    "get_spark",
    "maintain",
    "open_output",
    "parse",
    "parse_document",
    "parse_file",
    "parse_pages",
    "parse_stream",
    "prepare_pipeline",
    "preview",
    "read_pdfs",
    "register",
]

# Imported on first use, since an engine's environment has this package but not Spark.
_HOMES = {
    "core.errors": ("EngineError", "LedgerError", "MineruSparkError", "OutputBusyError", "UsageError"),
    "core.options": ("Options",),
    "engine.checkpoints": ("prepare_pipeline",),
    "spark.api.estimate": ("estimate",),
    "spark.api.export": ("export",),
    "spark.api.forget": ("forget",),
    "spark.api.frames": ("assemble_documents", "explode_blocks", "explode_pages", "parse_pages"),
    "spark.storage.output": ("open_output",),
    "spark.api.maintain": ("maintain",),
    "spark.api.preview": ("preview",),
    "spark.api.read": ("read_pdfs",),
    "spark.api.parse": ("Run", "parse"),
    "spark.api.session": ("get_spark",),
    "spark.api.sql": ("parse_document", "register"),
    "spark.api.stream": ("parse_stream",),
    "worker.one_file": ("parse_file",),
}

# Libraries read their variables as they load, so these come before any is imported.
turn_off_usage_reports()
move_hub_cache_if_needed()
log_as_the_environment_asks()


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
